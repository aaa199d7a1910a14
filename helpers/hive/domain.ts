import { defineDomain } from 'reverify/domain';
import { effects } from './effects.ts';
import { hub } from './hub-driver.ts';
import { ownSettings } from './settings.ts';
import { poolMachinesGone, poolRemoved, poolResized } from './settling.ts';

export default defineDomain({
  name: 'hive',
  ...ownSettings,
  effects,
  settles: [poolResized, poolRemoved, poolMachinesGone],
  finalizers: [/^hive\.openshift\.io\//],
  hub,
});
