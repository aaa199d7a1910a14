import type { Claim } from 'reverify';
import { isOlderThan, own, type Identity } from 'reverify/domain';

/**
 * Before 4.10 the operator numbers a pool's KubeletConfigs by those of other pools, which would change what a check
 * sees. Since then, four pools at once is as many as have been seen to work on the real controller.
 */
export function newPool(identity: Identity): Claim {
  const on = 'the Machine Config Operator';
  return isOlderThan(identity, '4.10') ? own(on) : { on, how: 'change', atMost: 4 };
}
