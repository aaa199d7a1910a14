import { bug, check, consistently, eventually, expect, given, step } from 'reverify';
import { emptyPool, poolToReconfigure } from 'reverify/machine-config';

const title = 'A node that moves between custom pools is counted once';

bug('OCPBUGS-41920', { title, component: 'Machine Config Operator', fixedIn: '4.18' }, () => {
  const needs = { from: poolToReconfigure({ canaryOnly: true, rollouts: 0 }), to: emptyPool() };
  const caughtBy = 'Only the new pool counts it';
  const options = { needs, disrupts: 'moves a node between pools', caughtBy };

  check('both machine counts are soon right', options, async ({ from, to }) => {
    const node = from.affectedNodes[0]?.metadata.name ?? '';
    const countsAre = (inOld: number, inNew: number) => async (): Promise<void> => {
      expect((await to.status()).machineCount ?? 0, 'machineCount of the new pool').to.equal(inNew);
      expect((await from.status()).machineCount ?? 0, 'machineCount of the old pool').to.equal(inOld);
    };

    await step('Make the new pool', () => to.label());
    await step('Move a worker into the old pool', () => from.takeInNodes());
    // A sync of the old pool that is still due would correct its count, and hide the bug.
    await given('Only the old pool counts it', () => consistently(countsAre(1, 0), { during: 'poolQuiet' }));
    await step("Add the new pool's label", () => to.addNode(node));
    await step("Remove the old pool's label", () => from.removeNode(node));
    await step(caughtBy, () => eventually(countsAre(0, 1)));
  });
});
