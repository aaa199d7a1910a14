import { z } from 'zod';
import { addSettings } from '../../core/settings/schema.ts';
import { deadline, duration } from '../../core/settings/values.ts';

const added = {
  settings: {
    maintenance: z
      .strictObject({
        observeFor: duration.optional().describe('Keep the drain held this much longer, and report the later gaps.'),
      })
      .prefault({}),
  },
  deadlines: {
    maintenanceRefresh: deadline('45s', 'The first refresh of pendingPods. Slower is BZ-1812354.'),
  },
};

addSettings(added);

declare module '../../core/settings/schema.ts' {
  interface Domains {
    firstRefresh: typeof added;
  }
}
