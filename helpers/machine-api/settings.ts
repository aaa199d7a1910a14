import { addSettings } from '../settings/schema.ts';
import { deadline } from '../settings/values.ts';

const added = {
  settings: {},
  deadlines: {
    machine: deadline('30m', 'Each next stage of a Machine that is coming or going.'),
  },
};

addSettings(added);

declare module '../settings/schema.ts' {
  interface Domains {
    machineApi: typeof added;
  }
}
