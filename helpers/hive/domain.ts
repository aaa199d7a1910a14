import { defineDomain } from 'reverify/domain';
import { claims } from './claims.ts';
import { effects } from './effects.ts';
import { hub } from './hub-driver.ts';
import { ownSettings } from './settings.ts';
import { poolMachinesGone, poolRemoved, poolResized } from './settling.ts';

export default defineDomain({
  name: 'hive',
  ...ownSettings,
  effects,
  claims,
  settles: [poolResized, poolRemoved, poolMachinesGone],
  finalizers: [/^hive\.openshift\.io\//],
  hub,
});
