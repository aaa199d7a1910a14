import { defineDomain } from 'reverify/domain';
import { effects } from './effects.ts';
import { health } from './health.ts';
import { poolEffects } from './pool-effects.ts';
import { ownSettings } from './settings.ts';
import * as settles from './settling.ts';
import { traces } from './traces.ts';
import { variables } from './variables.ts';

export default defineDomain({
  name: 'machine-config',
  ...ownSettings,
  effects: [...poolEffects, ...effects],
  settles: Object.values(settles),
  health: [health],
  variables,
  finalizers: [/^99-.+-(kubelet|containerruntime)(-\d+)?$/],
  traces,
});
