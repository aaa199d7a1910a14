import type { NodeRequirements } from '../helpers/maintenance/needs.ts';
import './domains.ts';

export { drainWorkload, type DrainWorkload, type HeldPods } from '../helpers/maintenance/held-pods.ts';
export type { MaintainedNode } from '../helpers/maintenance/maintained-node.ts';
export type { Maintenance } from '../helpers/maintenance/maintenance.ts';
export { nodeToMaintain, type NodeRequirements } from '../helpers/maintenance/needs.ts';

/** @deprecated Use `NodeRequirements`. */
export type Demands = NodeRequirements;
