import './domains.ts';

export { blockedEvictions, budgetKind } from '../helpers/node/budgets.ts';
export { nodeToDisturb, toChooseNode } from '../helpers/machine-config/node-choice.ts';
export { ClusterNode } from '../helpers/node/cluster-node.ts';
export type { CommandResult } from '../helpers/node/debug-pod.ts';
export { nodeAccess, type CommandOptions } from '../helpers/node/debug.ts';
export { isReady } from '../helpers/node/node-state.ts';
export { expectPinnedOutside } from '../helpers/node/pinning.ts';
export {
  expectSystemReservedMemory,
  largerMemoryReservation,
  reservableCpus,
  withheld,
} from '../helpers/node/reservations.ts';
export { workloads, type PodPlan, type Workloads } from '../helpers/node/workload.ts';
export { controllerManager } from '../helpers/node/control-plane.ts';
export { disruptionBudget, type BudgetTerms, type OwnBudget } from '../helpers/node/own-budget.ts';
export { steadyNodes, type SteadyNodes } from '../helpers/node/steady-nodes.ts';
