import { defineClaims, itselfIfOursAndHarmless } from '../../core/cluster/change/write-claims.ts';
import { isOlderThan, type Identity } from '../../core/cluster/identity.ts';
import type { Kind } from '../../core/cluster/kinds.ts';
import { own, type Claim } from '../../core/scenario/claims.ts';
import { machineConfigPools, machineConfigs, poolConfigKinds } from './kinds.ts';

/**
 * Before 4.10 the operator numbers a pool's KubeletConfigs by those of other pools, which would change what a check
 * sees. Since then, four pools at once is as many as have been seen to work on the real controller.
 */
export function newPool(identity: Identity): Claim {
  const on = 'the Machine Config Operator';
  return isOlderThan(identity, '4.10') ? own(on) : { on, how: 'change', atMost: 4 };
}

for (const kind of [machineConfigPools, machineConfigs, ...poolConfigKinds] as Kind[])
  defineClaims(kind, itselfIfOursAndHarmless);
