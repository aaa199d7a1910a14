import { cordon } from '../../api/drain.ts';
import type { Node, Taint } from '../../api/kinds.ts';
import type { Context } from '../../extension.ts';
import { releases } from './release.ts';

const remediationLabel = 'remediation.medik8s.io/exclude-from-remediation';

/** Puts the marks of maintenance on a node or takes them off, in the real order: the taints before the cordon. */
export async function markNode({ api, era, faults }: Context, node: Node, on: boolean): Promise<void> {
  const keys = ['node.kubernetes.io/unschedulable', releases[era].drainTaint];
  const own: Taint[] = on ? keys.map((key) => ({ key, effect: 'NoSchedule' })) : [];
  const label = async (): Promise<void> => {
    if (era === 'current') await api.patch(node, { metadata: { labels: { [remediationLabel]: on ? 'true' : null } } });
  };

  if (on) await label();
  await api.update(node, ({ spec: { taints = [] } }) => {
    if (on && keys.every((key) => taints.some((taint) => taint.key === key))) return undefined;
    // The faulty patch adds or removes /spec/taints as a whole.
    const others = faults.has('NMO-34') ? [] : taints.filter(({ key }) => !keys.includes(key));
    return { spec: { taints: [...own, ...others] } };
  });
  await cordon(api, node.metadata.name, on);
  if (!on) await label();
}
