import './domains.ts';
import type { Need } from '../helpers/cluster/need.ts';
import type { MaintainedNode as NodeFor } from '../helpers/maintenance/maintained-node.ts';
import { nodeForMaintenance, type NodeRequirements } from '../helpers/maintenance/needs.ts';
import { TimedMaintenance } from '../specs/node-maintenance/bz-1812354/timed-maintenance.ts';

export { drainWorkload, type DrainWorkload, type HeldPods } from '../specs/node-maintenance/bz-1812354/held-pods.ts';
export type { NodeRequirements, TimedMaintenance as Maintenance };
export type MaintainedNode = NodeFor<TimedMaintenance>;

/** A worker that the Node Maintenance Operator can drain without harm, on a cluster with no other maintenance. */
export function nodeToMaintain(requirements: NodeRequirements = {}): Need<MaintainedNode> {
  return nodeForMaintenance(requirements, TimedMaintenance);
}

/** @deprecated Use `NodeRequirements`. */
export type Demands = NodeRequirements;
