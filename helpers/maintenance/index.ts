import type { Need } from 'reverify';
import type { MaintainedNode as NodeFor } from './maintained-node.ts';
import { nodeForMaintenance, type NodeRequirements } from './needs.ts';
import { TimedMaintenance } from './timed-maintenance.ts';

export { drainWorkload, type DrainWorkload, type HeldPods } from './held-pods.ts';
export type { NodeRequirements, TimedMaintenance as Maintenance };
export type MaintainedNode = NodeFor<TimedMaintenance>;

/** A worker that the Node Maintenance Operator can drain without harm, on a cluster with no other maintenance. */
export function nodeToMaintain(requirements: NodeRequirements = {}): Need<MaintainedNode> {
  return nodeForMaintenance(requirements, TimedMaintenance);
}
