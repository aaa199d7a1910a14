// What the real MachineSet controller and its webhooks read, and the cloud that gives their Machines an instance.
import { minimalCrd } from '../../api/crds.ts';
import { namespaces } from '../../api/kinds.ts';
import { config } from '../../cluster/identity.ts';
import type { ExternalOperator } from '../../extension.ts';
import { namespace } from './kinds.ts';
import { startMachineController, untilMachinesSettle } from './machine-controller.ts';

export const external: ExternalOperator = {
  deadlines: ['controller', 'machine'],
  parts: [
    {
      crds: () => [minimalCrd(config('DNS'))],
      seed: () => [
        { ...namespaces, metadata: { name: namespace } },
        { ...config('DNS'), metadata: { name: 'cluster' }, spec: { baseDomain: 'lab.test' } },
      ],
      async start(context) {
        await startMachineController(context);
        await untilMachinesSettle(context);
      },
    },
  ],
};
