import type { Node } from 'reverify';
import { matches, poolsOf, type MachineConfigPool } from 'reverify/node';
import { roleLabel } from './kinds.ts';

/** The pool that manages the node: master beats a custom pool, which beats worker. Two custom pools cancel out. */
export function managingPool(node: Node, pools: MachineConfigPool[]): string | undefined {
  const matching = poolsOf(node, pools);
  if (matching.includes('master')) return 'master';
  const custom = matching.filter((name) => name !== 'worker');
  return custom.length > 1 ? undefined : (custom[0] ?? matching[0]);
}

export function membersOf(pool: string, pools: MachineConfigPool[], nodes: Node[]): Node[] {
  return nodes.filter((node) => managingPool(node, pools) === pool);
}

/** The other pools that a change to this one also rolls, as custom pools follow worker. */
export function heirsOf(pool: string, pools: MachineConfigPool[]): MachineConfigPool[] {
  return pools.filter(
    ({ metadata, spec }) => metadata.name !== pool && matches(spec.machineConfigSelector, { [roleLabel]: pool }),
  );
}
