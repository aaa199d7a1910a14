import { deadline, text } from 'reverify/domain';

export const ownSettings = {
  settings: {
    pool: text.optional().describe('Roll this whole MachineConfigPool instead of a one-node canary pool.'),
  },
  deadlines: {
    configRetry: deadline('12m', 'The Machine Config Operator retrying a rejected KubeletConfig, which backs off.'),
    poolQuiet: deadline(
      '30s',
      'After a change, the allowance for what the Machine Config Operator has read but not yet acted on.',
    ),
    nodeUpdate: deadline('30m', 'The next node of a rollout draining, rebooting and returning.'),
  },
};

declare module 'reverify/domain' {
  interface Domains {
    machineConfig: typeof ownSettings;
  }
}
