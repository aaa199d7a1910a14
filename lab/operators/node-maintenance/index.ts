import { minimalCrd } from '../../api/crds.ts';
import type { Operator } from '../../extension.ts';
import { startController } from './controller.ts';
import { pace, releases } from './release.ts';

const faults = ['BZ-1812354', 'NMO-34'];

export default {
  profiles: ['aws-upi'],
  faults: faults.map((name) => ({ name, profile: 'aws-upi' })),
  crds: ({ era }) => [minimalCrd(releases[era].kind, { columns: { Node: '.spec.nodeName', Phase: '.status.phase' } })],
  pod: ({ era }) => releases[era].pod,
  settings: () => ({ deadlines: { maintenanceRefresh: `${pace.thresholdMs / 1000}s`, maintenanceDrain: '60s' } }),
  external: { deadlines: ['maintenanceRefresh', 'maintenanceDrain'] },
  start: startController,
} satisfies Operator;
