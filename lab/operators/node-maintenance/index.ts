import { minimalCrd } from '../../api/crds.ts';
import type { Operator } from '../../extension.ts';
import { startController } from './controller.ts';
import { pace, releases } from './release.ts';

const faults = {
  'BZ-1812354': 'A drain pass takes twice as long, and the status is written only between passes.',
  'NMO-34': "Starting a maintenance replaces the node's list of taints, and ending it removes the list.",
};

export default {
  profiles: ['aws-upi'],
  faults: Object.entries(faults).map(([name, description]) => ({ name, profile: 'aws-upi', description })),
  crds: ({ era }) => [minimalCrd(releases[era].kind, { columns: { Node: '.spec.nodeName', Phase: '.status.phase' } })],
  pod: ({ era }) => releases[era].pod,
  settings: () => ({ deadlines: { maintenanceRefresh: `${pace.thresholdMs / 1000}s`, maintenanceDrain: '60s' } }),
  start: startController,
} satisfies Operator;
