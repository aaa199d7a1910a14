import { addSettings } from '../../core/settings/schema.ts';
import { deadline } from '../../core/settings/values.ts';

const added = {
  settings: {},
  deadlines: {
    machine: deadline('30m', 'Each next stage of a Machine that is coming or going.'),
  },
};

addSettings(added);

declare module '../../core/settings/schema.ts' {
  interface Domains {
    machineApi: typeof added;
  }
}
