export { drainWorkload, type DrainWorkload, type HeldPods } from './held-pods.ts';
export type { MaintainedNode } from './maintained-node.ts';
export type { Maintenance } from './maintenance.ts';
export { nodeToMaintain, type Demands } from './needs.ts';
