export { drainWorkload, type DrainWorkload, type HeldPods } from './held-pods.ts';
export type { MaintainedNode } from './maintained-node.ts';
export { nodeToMaintain, type NodeRequirements } from './needs.ts';
export type { TimedMaintenance as Maintenance } from './timed-maintenance.ts';
