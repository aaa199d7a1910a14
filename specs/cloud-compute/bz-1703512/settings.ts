import { z } from 'zod';
import { addSettings } from '../../../helpers/settings/schema.ts';
import { deadline } from '../../../helpers/settings/values.ts';

const added = {
  settings: {
    azure: z
      .strictObject({
        settleFor: deadline('3m', 'How long nodes are watched after the load balancer has gone.'),
      })
      .prefault({}),
  },
  deadlines: {},
};

addSettings(added);

declare module '../../../helpers/settings/schema.ts' {
  interface Domains {
    azure: typeof added;
  }
}
