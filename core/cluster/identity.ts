import type { ClusterInfo } from '../scenario/result.ts';
import { ignoring, type Api } from './connection/api.ts';
import { defineKind, nodes, pathOf, type Condition, type KubeObject, type Node } from './kinds.ts';
import { listAll } from './listing.ts';

export interface ClusterVersion extends KubeObject {
  spec: { clusterID?: string };
  status?: { desired?: { version?: string }; history?: { state: string; version: string }[]; conditions?: Condition[] };
}

export interface Infrastructure extends KubeObject {
  status?: {
    platform?: string;
    platformStatus?: { type?: string; aws?: { region?: string } };
    infrastructureName?: string;
    apiServerInternalURI?: string;
    controlPlaneTopology?: string;
    cpuPartitioning?: string;
  };
}

export const clusterVersions = defineKind<ClusterVersion>('config.openshift.io/v1', 'ClusterVersion');
export const infrastructures = defineKind<Infrastructure>('config.openshift.io/v1', 'Infrastructure');

export interface Identity extends ClusterInfo {
  /** From ClusterVersion, so absent on 3.11. */
  clusterId?: string;
  /** Major and minor of OpenShift, where they are known. */
  release?: string;
  topology: 'highly available' | 'compact' | 'single-node' | 'hosted';
}

const platformsByProvider: Record<string, string> = {
  aws: 'AWS',
  azure: 'Azure',
  gce: 'GCP',
  openstack: 'OpenStack',
  vsphere: 'VSphere',
};

export function hasRole({ metadata }: Node, role: string): boolean {
  return `node-role.kubernetes.io/${role}` in (metadata.labels ?? {});
}

export function isControlPlane(node: Node): boolean {
  return hasRole(node, 'master') || hasRole(node, 'control-plane');
}

export async function identify(api: Api): Promise<Identity> {
  const fetchIfServed = <T>(path: string): Promise<T | undefined> =>
    api.json<T>({ method: 'GET', path }).catch(ignoring(404));
  const gitVersion = async (path: string): Promise<string | undefined> =>
    (await fetchIfServed<{ gitVersion?: string }>(path))?.gitVersion?.replace(/^v/, '');

  const [clusterVersion, infrastructure, { items: allNodes }] = await Promise.all([
    fetchIfServed<ClusterVersion>(pathOf(clusterVersions, { name: 'version' })),
    fetchIfServed<Infrastructure>(pathOf(infrastructures, { name: 'cluster' })),
    listAll(api, nodes, {}),
  ]);
  // The desired version is only a target. 3.11 has no ClusterVersion, and its /version is the same for every build.
  const completed = clusterVersion?.status?.history?.find(({ state }) => state === 'Completed')?.version;
  const version = clusterVersion
    ? (completed ?? clusterVersion.status?.desired?.version)
    : await gitVersion('/version/openshift');
  const provider = allNodes.find((node) => node.spec?.providerID)?.spec?.providerID?.split(':')[0] ?? '';
  const { server } = api.connection.cluster;
  const { platformStatus, platform, infrastructureName, controlPlaneTopology } = infrastructure?.status ?? {};
  return {
    name: infrastructureName || new URL(server).hostname,
    version: version ?? `Kubernetes ${await gitVersion('/version')}`,
    // A payload that CI has assembled calls itself 0.0.1, whatever it holds.
    release: /^[1-9]\d*\.\d+/.exec(version ?? '')?.[0],
    platform: platformStatus?.type ?? platform ?? platformsByProvider[provider] ?? 'None',
    topology: topologyOf(controlPlaneTopology, allNodes),
    server,
    clusterId: clusterVersion?.spec.clusterID,
  };
}

function topologyOf(declared: string | undefined, allNodes: Node[]): Identity['topology'] {
  if (declared === 'External') return 'hosted';
  if (declared === 'SingleReplica' || allNodes.length === 1) return 'single-node';
  // Masters that take no workloads, and no other node, are a cluster that has lost its workers.
  const isBoth = (node: Node): boolean => isControlPlane(node) && hasRole(node, 'worker');
  return allNodes.every(isControlPlane) && allNodes.some(isBoth) ? 'compact' : 'highly available';
}

/** Compares major and minor only, since a nightly of 4.7 is a pre-release that has 4.7's fixes. */
export function isOlderThan({ release }: Pick<Identity, 'release'>, other: string): boolean {
  return release !== undefined && release.localeCompare(other, 'en', { numeric: true }) < 0;
}
