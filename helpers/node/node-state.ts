import { isTrue, type Node, type Pod, type Taint } from 'reverify';

export function isReady(node: Node | undefined): boolean {
  return isTrue(node, 'Ready');
}

export function isWindows({ metadata: { labels } }: Node): boolean {
  return (labels?.['kubernetes.io/os'] ?? labels?.['beta.kubernetes.io/os']) === 'windows';
}

export function rolesOf({ metadata }: Node): string[] {
  const keys = Object.keys(metadata.labels ?? {});
  return keys.flatMap((key) => /^node-role\.kubernetes\.io\/(.*)$/.exec(key)?.[1] ?? []).sort();
}

/** The control plane keeps it in step with the cordon, a moment behind. */
export const unschedulableTaint = 'node.kubernetes.io/unschedulable';

export function hasTaint(node: Node | undefined, key: string): boolean {
  return node?.spec?.taints?.some((taint) => taint.key === key) ?? false;
}

/** As oc spells it. */
export function spellTaint({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ''}:${effect}`;
}

/** Why the node cannot take pods, if it cannot. */
export function unavailability(node: Node): string | undefined {
  if (!isReady(node)) return 'not Ready';
  if (node.spec?.unschedulable) return 'cordoned';
  const trouble = ['DiskPressure', 'NetworkUnavailable'].find((type) => isTrue(node, type));
  return trouble && `reporting ${trouble}`;
}

export function hasEnded(pod: Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

/** A drain leaves DaemonSet pods and static pods where they are. */
export function isDrained({ metadata }: Pod): boolean {
  return (
    !metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet') &&
    !metadata.annotations?.['kubernetes.io/config.mirror']
  );
}
