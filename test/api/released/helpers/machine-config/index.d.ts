export { kubeletConfigs, machineConfigPools } from './kinds.ts';
export { emptyPool, poolToReconfigure, type Demands } from './needs.ts';
export type { AppliedConfig, CreatedConfig, Pool } from './pool.ts';
export type { RollingPool } from './rolling-pool.ts';
