import { addSettings } from '../../core/settings/schema.ts';
import { deadline } from '../../core/settings/values.ts';

const added = {
  settings: {},
  deadlines: {
    maintenanceDrain: deadline('10m', 'A node maintenance succeeding once nothing holds it.'),
  },
};

addSettings(added);

declare module '../../core/settings/schema.ts' {
  interface Domains {
    maintenance: typeof added;
  }
}
