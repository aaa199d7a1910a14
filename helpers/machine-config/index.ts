export { kubeletConfigs, machineConfigPools, machineConfigs } from './kinds.ts';
export { emptyPool, poolToReconfigure, type PoolRequirements } from './needs.ts';
export type { AppliedConfig, CreatedConfig, MachineConfigPlan, Pool } from './pool.ts';
export type { RollingPool } from './rolling-pool.ts';
export type { KubeletSettings } from '../node/kubelet-conf.ts';
