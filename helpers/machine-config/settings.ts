import { addSettings } from '../../core/settings/schema.ts';
import { deadline, text } from '../../core/settings/values.ts';

const added = {
  settings: {
    pool: text.optional().describe('Roll this whole MachineConfigPool instead of a one-node canary pool.'),
  },
  deadlines: {
    configRetry: deadline('12m', 'The Machine Config Operator retrying a rejected KubeletConfig, which backs off.'),
    poolQuiet: deadline(
      '30s',
      'After an undo, the allowance for a change that the Machine Config Operator has read but not yet acted on.',
    ),
    nodeUpdate: deadline('30m', 'The next node of a rollout draining, rebooting and returning.'),
  },
};

addSettings(added);

declare module '../../core/settings/schema.ts' {
  interface Domains {
    machineConfig: typeof added;
  }
}
