import { z } from 'zod';
import { addSettings } from '../settings/schema.ts';
import { deadline, duration } from '../settings/values.ts';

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
    maintenanceDrain: deadline('10m', 'A node maintenance succeeding once nothing holds it.'),
  },
};

addSettings(added);

declare module '../settings/schema.ts' {
  interface Domains {
    maintenance: typeof added;
  }
}
