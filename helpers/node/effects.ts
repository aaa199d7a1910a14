// What writes to nodes and pods disturb.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { defineSettle, done, nodes, pending, pods, type Node, type Pod, type Taint } from 'reverify';
import { effectsOn, nameOf, type EffectRule } from 'reverify/domain';
import { isExpendable, lossOn } from './evictions.ts';
import { hasTaint, rolesOf, spellTaint, unschedulableTaint } from './node-state.ts';

/** Holds too while the node is cordoned, which is then someone else's doing. */
export const cordonLifted = defineSettle('cordon-lifted', { node: z.string() }, (cluster, { node: name }) =>
  cluster.waitForObject(
    nodes,
    { name },
    {
      who: `node ${name}`,
      to: 'take pods again',
      deadline: 'controller',
      blame: 'cluster',
      until: (node) =>
        hasTaint(node, unschedulableTaint) && !node?.spec?.unschedulable
          ? pending(`it still has the taint ${unschedulableTaint}`)
          : done(),
    },
  ),
);

function evictingOnlyOn(node: Node, other: Node): Taint[] {
  const known = other.spec?.taints?.map(spellTaint) ?? [];
  return node.spec?.taints?.filter((taint) => taint.effect === 'NoExecute' && !known.includes(spellTaint(taint))) ?? [];
}

function outlasts({ spec }: Pod, taint: Taint): boolean {
  return (spec?.tolerations ?? []).some(
    ({ key, operator, value = '', effect, tolerationSeconds }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || value === (taint.value ?? '')) &&
      tolerationSeconds === undefined,
  );
}

export const effects: EffectRule[] = [
  effectsOn(nodes, ({ subject, command }) =>
    command ? { disturbs: `runs a command on node ${subject.name}` } : undefined,
  ),
  // A taint that evicts nobody only steers new pods, so there is nothing to wait for.
  effectsOn(nodes, ({ before, after }) => {
    const untainted = ({ metadata: { labels, annotations }, spec }: Node): object => [
      labels,
      annotations,
      { ...spec, taints: [] },
    ];
    if (!before || !after || before === after || !isDeepStrictEqual(untainted(before), untainted(after)))
      return undefined;
    return evictingOnlyOn(after, before).length + evictingOnlyOn(before, after).length === 0
      ? { settles: [] }
      : undefined;
  }),
  effectsOn(nodes, ({ subject: { name }, before, after, ours }) => {
    if (ours || !before || !after || rolesOf(before).join() === rolesOf(after).join()) return undefined;
    return { disturbs: `changes the roles of node ${name}` };
  }),
  effectsOn(nodes, ({ subject: { name }, before, after, ours }) => {
    if (ours || !before || !after || !before.spec?.unschedulable === !after.spec?.unschedulable) return undefined;
    return after.spec?.unschedulable
      ? { disturbs: `cordons node ${name}`, settles: [cordonLifted({ node: name })] }
      : { disturbs: `lifts the cordon of node ${name}` };
  }),
  effectsOn(nodes, async ({ subject: { name }, before, after, ours }, cluster) => {
    if (ours || !before || !after) return undefined;
    const [added, removed] = [evictingOnlyOn(after, before), evictingOnlyOn(before, after)];
    // The undo puts it back, and so evicts whatever has moved in.
    if (added.length === 0)
      return removed[0] && { disturbs: `takes the taint ${spellTaint(removed[0])} off node ${name}` };
    const loss = await lossOn(cluster, name, (pod) => !added.every((taint) => outlasts(pod, taint)));
    const by = `by the taint ${added.map(spellTaint).join(', ')}`;
    return loss
      ? { permanent: `evicts from node ${name}, ${by}, ${loss}`, undo: true }
      : { disturbs: `evicts pods from node ${name} ${by}` };
  }),
  effectsOn(pods, ({ subject, before, after, ours }) =>
    ours || !before || after
      ? undefined
      : { disturbs: `evicts pod ${nameOf(subject)}`, replaced: isExpendable(before) },
  ),
];
