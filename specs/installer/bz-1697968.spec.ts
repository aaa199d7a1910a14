import { bug, check, expect, step } from 'reverify';
import {
  awsUpiCluster,
  awsUpiMachineSet,
  dnsRecordsIn,
  ignitionLocationIn,
  installerSource,
  machineGuidanceIn,
  mentionsOfApiIntIn,
  rmCommandsIn,
} from 'reverify/installer';

bug('BZ-1697968', { title: 'Workers on AWS user-provisioned infrastructure', component: 'Installer' }, () => {
  const noGuidance = 'It has no guidance for Machines or MachineSets';
  check(
    'the UPI guide leaves the Machine API out',
    { needs: { installer: installerSource() }, disrupts: false, beside: 'anything', caughtBy: noGuidance },
    async ({ installer }) => {
      const guide = await step('Read the guide and its templates', () => installer.readUpiGuide());
      await step(noGuidance, () => expect(machineGuidanceIn(guide), 'Guidance on Machines and MachineSets').to.eql([]));
      await step('It removes their manifests', () => {
        // The fix itself wrote "machinesets", which matches no file. That was put right later.
        expect(rmCommandsIn(guide), 'rm commands')
          .to.include('master-machines-')
          .and.match(/worker-machinesets?-/);
      });
      await step('It creates the records api and api-int', () => {
        expect(dnsRecordsIn(guide), 'DNS records').to.include(': api.').and.include(': api-int.');
        expect(mentionsOfApiIntIn(guide), 'Mentions of api-int').to.include('api-int');
      });
      await step('Nodes fetch Ignition from api-int', () => {
        for (const role of ['masters', 'workers'] as const)
          expect(ignitionLocationIn(guide, role), `IgnitionLocation of the ${role}`).to.include(': https://api-int.');
      });
    },
  );

  const noneStranded = 'No Machine is stranded';
  check(
    'the UPI cluster is complete',
    { needs: { upi: awsUpiCluster() }, disrupts: false, caughtBy: noneStranded },
    async ({ upi }) => {
      await step(noneStranded, async () => expect(await upi.strandedMachines(), 'Stranded Machines').to.eql([]));
      await step('Nodes reach the API at api-int', async () => {
        expect(await upi.internalApiUrl(), 'Infrastructure apiServerInternalURI').to.match(/^https:\/\/api-int\./);
      });
      await step('The installation is complete, with Ready workers', () => upi.requireComplete());
    },
  );

  const joins = 'Its Machine becomes a Ready worker';
  check(
    'a new MachineSet launches a worker',
    {
      needs: { fromSettings: awsUpiMachineSet() },
      optIn: true,
      disrupts: 'creates a machine',
      beside: 'anything',
      caughtBy: joins,
    },
    async ({ fromSettings }) => {
      const set = await step("Create a MachineSet for the user's own subnet and group", () => fromSettings.create());
      await step(joins, async () => {
        const { name, roles } = await set.readyNode();
        expect(roles, `Roles of node ${name}`).to.include('worker');
      });
      await step('Remove it', () => set.remove());
    },
  );
});
