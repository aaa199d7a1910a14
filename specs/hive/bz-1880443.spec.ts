import { bug, check, expect, step } from 'reverify';
import { poolToScale } from 'reverify/hive';

bug('BZ-1880443', { title: 'Hive manages MachinePools on OpenStack', component: 'Hive' }, () => {
  const needs = { pool: poolToScale('openstack') };
  const disrupts = 'deletes and creates a machine';
  const caughtBy = "The target's MachineSets ask for the new count";

  check('MachineSets follow the replicas of their MachinePool', { needs, disrupts, caughtBy }, async ({ pool }) => {
    // 2 and then 3 for a pool of three, as in the report.
    for (const replicas of pool.sizes) {
      const resize = await step(`Set the MachinePool's replicas to ${replicas}`, () => pool.scaleTo(replicas));
      await step(caughtBy, async () => {
        expect(await resize.desiredReplicas(), 'Replicas desired by the MachineSets').to.equal(replicas);
      });
      await step('As many are current, ready and available, with Ready nodes', async () => {
        const size = await resize.settledSize();
        for (const count of ['current', 'ready', 'available', 'machines', 'Ready nodes'] as const)
          expect(size[count], `The pool's count of ${count}`).to.equal(replicas);
      });
    }
  });
});
