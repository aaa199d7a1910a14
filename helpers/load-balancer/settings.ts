import { addSettings } from '../../core/settings/schema.ts';
import { deadline } from '../../core/settings/values.ts';

const added = {
  settings: {},
  deadlines: {
    loadBalancer: deadline('10m', 'A load balancer being created or deleted.'),
  },
};

addSettings(added);

declare module '../../core/settings/schema.ts' {
  interface Domains {
    loadBalancer: typeof added;
  }
}
