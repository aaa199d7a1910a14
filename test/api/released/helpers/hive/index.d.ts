export type { EmptyPool, NewPool } from './empty-pool.ts';
export { clusterDeployments, machinePools } from './kinds.ts';
export { emptyMachinePool, poolToScale } from './needs.ts';
export type { PoolResize, ScalablePool } from './scalable-pool.ts';
