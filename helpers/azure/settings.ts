import { z } from 'zod';
import { addSettings } from '../../core/settings/schema.ts';
import { deadline } from '../../core/settings/values.ts';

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

declare module '../../core/settings/schema.ts' {
  interface Domains {
    azure: typeof added;
  }
}
