import { defineVitals, mayDisturbAnything } from '../../core/cluster/observe/vitals.ts';
import { machineConfigPools } from './kinds.ts';
import { degradationOf } from './pool-state.ts';

defineVitals({
  kind: machineConfigPools,
  ailmentOf(pool, atFirst) {
    const [degradation, target] = [degradationOf(pool), pool.spec.configuration?.name];
    if (degradation) return { state: 'degraded', detail: degradation };
    if (target !== atFirst.spec.configuration?.name) return { state: 'on another config', detail: target ?? '' };
    return pool.spec.paused ? { state: 'paused', detail: '' } : undefined;
  },
  isDoingOf: mayDisturbAnything,
});
