export { blockedEvictions, budgetKind } from './budgets.ts';
export { nodeToDisturb, toChooseNode } from './choice.ts';
export { ClusterNode } from './cluster-node.ts';
export type { CommandResult } from './debug-pod.ts';
export { nodeAccess, type CommandOptions } from './debug.ts';
export { isReady } from './node-state.ts';
export { expectPinnedOutside } from './pinning.ts';
export { expectSystemReservedMemory, largerMemoryReservation, reservableCpus, withheld } from './reservations.ts';
export { workloads, type PodPlan, type Workloads } from './workload.ts';
