import { deadline, defineDomain, operatorHealth } from 'reverify/domain';
import { effects, ordinary } from './effects.ts';
import { operatorsAtRest, wakingOperators } from './operators.ts';

const deadlines = {
  operatorQuiet: deadline(
    '1m',
    'How long the operators must stay at rest after a change. Nothing shows that one has yet to notice it.',
  ),
  operators: deadline('30m', "The next stage of an operator's rollout, such as the API server on one master."),
};

declare module 'reverify/domain' {
  interface Domains {
    openshift: { deadlines: typeof deadlines };
  }
}

export default defineDomain({
  name: 'openshift',
  deadlines,
  ordinary,
  effects: [...effects, wakingOperators],
  settles: [operatorsAtRest],
  health: [operatorHealth],
});
