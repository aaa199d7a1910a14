import { bug, check, step } from 'reverify';
import {
  awsUpiCluster,
  awsUpiMachineSet,
  installerSource,
  expectApiRecords,
  expectIgnitionFromApiInt,
  expectManifestsRemoved,
  expectNoMachineGuidance,
} from 'reverify/installer';

bug('BZ-1697968', { title: 'Workers on AWS user-provisioned infrastructure', component: 'Installer' }, () => {
  const noGuidance = 'It has no guidance for Machines or MachineSets';
  check(
    'the UPI guide leaves the Machine API out',
    { needs: { installer: installerSource() }, caughtBy: noGuidance },
    async ({ installer }) => {
      const guide = await step('Read the guide and its templates', () => installer.readUpiGuide());
      await step(noGuidance, () => expectNoMachineGuidance(guide));
      await step('It removes their manifests', () => expectManifestsRemoved(guide));
      await step('It creates the records api and api-int', () => expectApiRecords(guide));
      await step('Nodes fetch Ignition from api-int', () => expectIgnitionFromApiInt(guide));
    },
  );

  const noneStranded = 'No Machine is stranded';
  check('the UPI cluster is complete', { needs: { upi: awsUpiCluster() }, caughtBy: noneStranded }, async ({ upi }) => {
    await step(noneStranded, () => upi.expectNoStrandedMachines());
    await step('Nodes reach the API at api-int', () => upi.expectInternalApiName());
    await step('The installation is complete, with Ready workers', () => upi.requireComplete());
  });

  const joins = 'Its Machine becomes a Ready worker';
  check(
    'a new MachineSet launches a worker',
    { needs: { fromSettings: awsUpiMachineSet() }, optIn: true, disrupts: 'creates a machine', caughtBy: joins },
    async ({ fromSettings }) => {
      const set = await step("Create a MachineSet for the user's own subnet and group", () => fromSettings.create());
      await step(joins, () => set.expectReadyWorker());
      await step('Remove it', () => set.remove());
    },
  );
});
