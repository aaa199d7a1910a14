import { defineDomain, operatorHealth } from 'reverify/domain';
import { effects } from './effects.ts';

export default defineDomain({
  name: 'openshift',
  effects,
  health: [operatorHealth],
});
