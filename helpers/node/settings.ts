import { z } from 'zod';
import { addSettings } from '../../core/settings/schema.ts';
import { count, deadline, text } from '../../core/settings/values.ts';

const added = {
  settings: {
    maxWorkersOut: count
      .pipe(z.int().min(1, 'must be at least 1'))
      .prefault(1)
      .describe('How many workers checks may have drained or rebooting at once.'),
    images: z
      .strictObject({
        debug: text.optional().describe('The image for oc debug. By default, openshift/tools.'),
        workload: text.optional().describe('The image for workload pods; it needs sh. By default, openshift/tools.'),
      })
      .prefault({}),
  },
  deadlines: {
    nodeCommand: deadline('5m', 'One command on a node, the pull of the debug image included.'),
    podStart: deadline('5m', 'A workload pod becoming Ready.'),
  },
};

addSettings(added);

declare module '../../core/settings/schema.ts' {
  interface Domains {
    node: typeof added;
  }
}
