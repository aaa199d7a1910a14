import { defineDomain } from 'reverify/domain';
import { claims } from './claims.ts';
import { effects } from './effects.ts';
import { cleanupFinalizer } from './kinds.ts';
import { loadBalancerRemoved } from './removal.ts';
import { ownSettings } from './settings.ts';

export default defineDomain({
  name: 'load-balancer',
  ...ownSettings,
  effects,
  claims,
  settles: [loadBalancerRemoved],
  finalizers: [cleanupFinalizer],
});
