import { conditionOf, nodes, type Node } from 'reverify';
import { mayDisturbAnything, type HealthRule } from 'reverify/domain';
import { ownNode } from './claims.ts';
import { isReady, unavailability } from './node-state.ts';

export const health: HealthRule<Node> = {
  kind: nodes,
  problemOf(node) {
    const state = unavailability(node);
    return state ? { state, detail: (!isReady(node) && conditionOf(node, 'Ready')?.message) || '' } : undefined;
  },
  isCausedBy: (holds, name) => holds(ownNode(name)) || mayDisturbAnything(holds),
};
