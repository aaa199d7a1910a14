import { conditionOf, nodes } from '../../core/cluster/kinds.ts';
import { defineVitals, mayDisturbAnything } from '../../core/cluster/observe/vitals.ts';
import { ownNode } from './claims.ts';
import { isReady, unavailability } from './node-state.ts';

defineVitals({
  kind: nodes,
  ailmentOf(node) {
    const state = unavailability(node);
    return state ? { state, detail: (!isReady(node) && conditionOf(node, 'Ready')?.message) || '' } : undefined;
  },
  isDoingOf: (holds, name) => holds(ownNode(name)) || mayDisturbAnything(holds),
});
