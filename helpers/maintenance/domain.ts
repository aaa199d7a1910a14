import { defineDomain } from 'reverify/domain';
import { claims } from './claims.ts';
import { effects, privateTaints } from './effects.ts';
import { ownSettings } from './settings.ts';
import { nodeOutOfMaintenance } from './settling.ts';

export default defineDomain({
  name: 'maintenance',
  ...ownSettings,
  effects,
  claims,
  settles: [nodeOutOfMaintenance],
  finalizers: ['foregroundDeleteNodeMaintenance'],
  traces: [privateTaints],
});
