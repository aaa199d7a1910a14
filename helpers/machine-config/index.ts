export { group as machineConfigGroup, kubeletConfigs, machineConfigs } from './kinds.ts';
export { machineConfigPools } from 'reverify/node';
export { emptyPool, poolToReconfigure, type PoolRequirements } from './needs.ts';
export type { AppliedConfig, CreatedConfig, MachineConfigPlan, Pool } from './pool.ts';
export type { RollingPool } from './rolling-pool.ts';
export type { KubeletSettings } from 'reverify/node';
