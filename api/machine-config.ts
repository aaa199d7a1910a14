import type { PoolRequirements } from '../helpers/machine-config/needs.ts';
import './domains.ts';

export { kubeletConfigs, machineConfigPools, machineConfigs } from '../helpers/machine-config/kinds.ts';
export { emptyPool, poolToReconfigure, type PoolRequirements } from '../helpers/machine-config/needs.ts';
export type { AppliedConfig, CreatedConfig, MachineConfigPlan, Pool } from '../helpers/machine-config/pool.ts';
export type { RollingPool } from '../helpers/machine-config/rolling-pool.ts';
export type { KubeletSettings } from '../helpers/node/kubelet-conf.ts';

/** @deprecated Use `PoolRequirements`. */
export type Demands = PoolRequirements;
