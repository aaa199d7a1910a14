import { addSettings } from '../settings/schema.ts';
import { deadline } from '../settings/values.ts';

const added = {
  settings: {},
  deadlines: {
    loadBalancer: deadline('10m', 'A load balancer being created or deleted.'),
  },
};

addSettings(added);

declare module '../settings/schema.ts' {
  interface Domains {
    loadBalancer: typeof added;
  }
}
