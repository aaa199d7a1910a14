import './domains.ts';

export type { EmptyPool, NewPool } from '../specs/hive/hive-2279/empty-pool.ts';
export { clusterDeployments, machinePools } from '../helpers/hive/kinds.ts';
export { emptyMachinePool } from '../specs/hive/hive-2279/needs.ts';
export { poolToScale } from '../specs/hive/bz-1880443/needs.ts';
export type { PoolResize, ScalablePool } from '../specs/hive/bz-1880443/scalable-pool.ts';
