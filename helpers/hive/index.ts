export type { EmptyPool, NewPool } from './empty-pool.ts';
export { clusterDeployments, machinePools } from './kinds.ts';
export { emptyMachinePool } from './empty-pool-need.ts';
export { poolToScale } from './pool-to-scale.ts';
export type { PoolResize, ScalablePool } from './scalable-pool.ts';
