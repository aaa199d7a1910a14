import { mayDisturbAnything, type HealthRule } from 'reverify/domain';
import { degradationOf, machineConfigPools, type MachineConfigPool } from 'reverify/node';

export const health: HealthRule<MachineConfigPool> = {
  kind: machineConfigPools,
  problemOf(pool, atFirst) {
    const [degradation, target] = [degradationOf(pool), pool.spec.configuration?.name];
    if (degradation) return { state: 'degraded', detail: degradation };
    if (target !== atFirst.spec.configuration?.name) return { state: 'on another config', detail: target ?? '' };
    return pool.spec.paused ? { state: 'paused', detail: '' } : undefined;
  },
  isCausedBy: mayDisturbAnything,
};
