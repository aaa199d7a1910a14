// A pod in the check's own namespace may still reach its node, or other people's pods.
import { isDeepStrictEqual } from 'node:util';
import { defineKind, pods, type Cluster, type KubeObject } from 'reverify';
import { describeSubject, effectsOn, ignoring, type Effect, type EffectRule } from 'reverify/domain';
import { podMakers, podSpecOf, type PodSpec } from 'reverify/kubernetes';
import { lossAmong } from './evictions.ts';

type PriorityClass = KubeObject & { value: number; globalDefault?: boolean; preemptionPolicy?: string };

const priorityClasses = defineKind<PriorityClass>('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses');

const criticalPriority = 2_000_000_000;

/** A container runtime grants these anyway. */
const usualCapability =
  /^(CAP_)?(AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|SET(FCAP|GID|PCAP|UID)|SYS_CHROOT)$/;

function hostUseOf(spec: PodSpec): string | undefined {
  const containers = [spec.containers, spec.initContainers, spec.ephemeralContainers].flatMap((some) => some ?? []);
  const contexts = containers.flatMap(({ securityContext }) => securityContext ?? []);
  const uses = {
    'is privileged':
      contexts.some(({ privileged, windowsOptions }) => privileged || windowsOptions?.hostProcess) ||
      spec.securityContext?.windowsOptions?.hostProcess,
    "shares its node's network, processes or memory": spec.hostNetwork || spec.hostPID || spec.hostIPC,
    'mounts a folder of its node': spec.volumes?.some(({ hostPath }) => hostPath),
    'takes a port of its node': containers.some(({ ports }) => ports?.some(({ hostPort }) => hostPort)),
    'has extra capabilities': contexts.some(({ capabilities }) =>
      capabilities?.add?.some((one) => !usualCapability.test(one)),
    ),
  };
  return Object.entries(uses).find(([, does]) => does)?.[0];
}

async function preemption(
  what: string,
  { priorityClassName: name, nodeName }: PodSpec,
  cluster: Cluster,
): Promise<Effect | undefined> {
  if (!name) return undefined;
  const does = `${what} whose priority ${name} can preempt`;
  const classes = await cluster.list(priorityClasses).catch(ignoring(403));
  // A class that is not there yet may come to have any value.
  const {
    value = Infinity,
    preemptionPolicy,
    globalDefault,
  } = classes?.find(({ metadata }) => metadata.name === name) ?? {};
  if (preemptionPolicy === 'Never' || globalDefault || value <= 0) return undefined;
  // A pod that names its node never meets the scheduler, and the kubelet makes room only for a critical one.
  if (nodeName && value < criticalPriority) return undefined;
  const all = await cluster.list(pods, { fields: nodeName && `spec.nodeName=${nodeName}` }).catch(ignoring(403));
  const lower = all?.filter(({ spec }) => spec?.nodeName && (spec.priority ?? 0) < value);
  const loss = lower ? await lossAmong(cluster, lower) : 'pods that this user may not see';
  return loss ? { permanent: `${does} ${loss}`, undo: true } : { disturbs: `${does} other people's pods` };
}

export const podReach: EffectRule[] = podMakers.map((kind) =>
  effectsOn(kind, async ({ subject, before, after, ours }, cluster) => {
    const [former, spec] = [podSpecOf(kind, before), podSpecOf(kind, after)];
    if (!spec || isDeepStrictEqual(former, spec)) return undefined;
    const what =
      kind === pods ? `runs ${describeSubject(subject)}, a pod` : `has ${describeSubject(subject)} run a pod`;
    const isNewPriority = former?.priorityClassName !== spec.priorityClassName;
    const preempting = isNewPriority ? await preemption(what, spec, cluster) : undefined;
    const use = ours ? hostUseOf(spec) : undefined;
    return use ? { disturbs: `${what} that ${use}`, unrepeatable: true, ...preempting } : preempting;
  }),
);
