import { defineDomain } from 'reverify/domain';
import { claims } from './claims.ts';
import { effects } from './effects.ts';
import { ownSettings } from './settings.ts';
import { controlPlaneAtRest, machineGone, machinesGone, setsAtRest } from './settling.ts';

export default defineDomain({
  name: 'machine-api',
  ...ownSettings,
  effects,
  claims,
  settles: [machinesGone, machineGone, setsAtRest, controlPlaneAtRest],
  finalizers: [/(^|\.)machine\.openshift\.io($|\/)/],
});
