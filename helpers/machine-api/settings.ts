import { deadline } from 'reverify/domain';

export const ownSettings = {
  deadlines: {
    machine: deadline('30m', 'Each next stage of a Machine that is coming or going.'),
  },
};

declare module 'reverify/domain' {
  interface Domains {
    machineApi: typeof ownSettings;
  }
}
