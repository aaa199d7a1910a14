export { blockedEvictions, budgetKind, toSeeBudgets } from './budgets.ts';
export { nodesToDisturb, nodeToDisturb, toChooseNode } from './node-choice.ts';
export { ClusterNode } from './cluster-node.ts';
export type { CommandResult } from './debug-pod.ts';
export { nodeAccess, type CommandOptions } from './debug.ts';
export {
  hasEnded,
  hasTaint,
  isDrained,
  isReady,
  isWindows,
  spellTaint,
  unavailability,
  unschedulableTaint,
} from './node-state.ts';
export { cpuCount, largerMemoryReservation, reservableCpus, withheld } from './reservations.ts';
export { workloads, type PodPlan, type Workloads } from './workload.ts';
export { controllerManager } from './control-plane.ts';
export { disruptionBudget, type BudgetTerms, type OwnBudget } from './own-budget.ts';
export { steadyNodes, type SteadyNodes } from './steady-nodes.ts';
export { keepNode, newNodes, nodesWithoutOthersWork, takingOut } from './claims.ts';
export { lossOn } from './evictions.ts';
export { departureOf, interruptibility, ranked, unfitnessForPods } from './fitness.ts';
export { excerptOf, kubeletConfPath, parseKubeletConf, type KubeletSettings } from './kubelet-conf.ts';
export {
  annotation,
  degradationOf,
  imageOf,
  isMidUpdate,
  isUpdated,
  machineConfigPools,
  matches,
  poolsOf,
  rolloutOf,
  type MachineConfigPool,
} from './pools.ts';
