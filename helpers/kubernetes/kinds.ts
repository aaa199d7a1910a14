import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { defineKind, pods, type Kind, type KubeObject, type Path, type Pod } from 'reverify';
import { valueAt, type LabelSelector, type Metadata, type Wire } from 'reverify/domain';

export type PodSpec = NonNullable<Pod['spec']>;
export type VolumeClaim = Wire<V1PersistentVolumeClaim>;

export interface Workload extends KubeObject {
  spec?: {
    replicas?: number;
    paused?: boolean;
    /** A ReplicationController's and a DeploymentConfig's is a plain map. */
    selector?: LabelSelector;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
    volumeClaimTemplates?: { metadata?: Partial<Metadata>; spec?: VolumeClaim['spec'] }[];
    persistentVolumeClaimRetentionPolicy?: { whenScaled?: string };
  };
  status?: Partial<Record<string, number>>;
}

const workloadKind = (apiVersion: string, kind: string): Kind<Workload> => defineKind<Workload>(apiVersion, kind);

export const volumeClaims = defineKind<VolumeClaim>('v1', 'PersistentVolumeClaim');
export const deployments = workloadKind('apps/v1', 'Deployment');
export const replicaSets = workloadKind('apps/v1', 'ReplicaSet');
export const statefulSets = workloadKind('apps/v1', 'StatefulSet');
export const replicationControllers = workloadKind('v1', 'ReplicationController');
export const jobs = workloadKind('batch/v1', 'Job');
export const cronJobs = workloadKind('batch/v1', 'CronJob');

/** They keep a number of pods running. */
export const replicated = [
  deployments,
  replicaSets,
  statefulSets,
  replicationControllers,
  workloadKind('apps/v1', 'DaemonSet'),
  workloadKind('apps.openshift.io/v1', 'DeploymentConfig'),
];

/** Every ordinary kind that starts pods. */
export const podMakers: Kind[] = [pods, ...replicated, jobs, cronJobs];

export function podSpecOf({ kind }: Kind, object: KubeObject | undefined): PodSpec | undefined {
  const template = ['spec', 'template', 'spec'];
  const path: Path =
    kind === pods.kind ? ['spec'] : kind === cronJobs.kind ? ['spec', 'jobTemplate', ...template] : template;
  return (valueAt(object, path) ?? undefined) as PodSpec | undefined;
}
