import { z } from 'zod';
import { deadline, text } from 'reverify/domain';

export const ownSettings = {
  settings: {
    hive: z
      .strictObject({
        machinePool: text.prefault('worker').describe('The spec.name of the MachinePool that may be scaled.'),
        clusterDeployment: text
          .pipe(z.string().regex(/^([^/\s]+\/)?[^/\s]+$/, 'must be NAME or NAMESPACE/NAME'))
          .optional()
          .describe("[NAMESPACE/]NAME on the hub. By default, the one with the target's cluster id."),
      })
      .prefault({}),
  },
  deadlines: {
    hiveSync: deadline('5m', "Hive bringing a MachinePool's change to the target's MachineSets."),
  },
};

declare module 'reverify/domain' {
  interface Domains {
    hive: typeof ownSettings;
  }
}
