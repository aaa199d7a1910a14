import { addSettings } from '../settings/schema.ts';
import { deadline } from '../settings/values.ts';

const added = {
  settings: {},
  deadlines: {
    maintenanceDrain: deadline('10m', 'A node maintenance succeeding once nothing holds it.'),
  },
};

addSettings(added);

declare module '../settings/schema.ts' {
  interface Domains {
    maintenance: typeof added;
  }
}
