import { defineDomain } from 'reverify/domain';
import { claims } from './claims.ts';
import { cordonLifted, effects } from './effects.ts';
import { health } from './health.ts';
import { podReach } from './pod-reach.ts';
import { ownSettings } from './settings.ts';
import { variables } from './variables.ts';

export default defineDomain({
  name: 'node',
  ...ownSettings,
  effects: [...effects, ...podReach],
  claims,
  settles: [cordonLifted],
  health: [health],
  variables,
});
