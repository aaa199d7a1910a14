import { z } from 'zod';
import { deadline, duration } from 'reverify/domain';

export const ownSettings = {
  settings: {
    maintenance: z
      .strictObject({
        observeFor: duration.optional().describe('Keep the drain held this much longer, and report the later gaps.'),
      })
      .prefault({}),
  },
  deadlines: {
    maintenanceDrain: deadline('10m', 'A node maintenance succeeding once nothing holds it.'),
    maintenanceRefresh: deadline('45s', 'The first refresh of pendingPods. Slower is BZ-1812354.'),
  },
};

declare module 'reverify/domain' {
  interface Domains {
    maintenance: typeof ownSettings;
  }
}
