import { z } from 'zod';
import { count, deadline, text } from 'reverify/domain';

export const ownSettings = {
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

declare module 'reverify/domain' {
  interface Domains {
    node: typeof ownSettings;
  }
}
