import { bug, check, expect, step } from 'reverify';
import { emptyMachinePool } from 'reverify/hive';

const title = "A MachinePool removes its own labels and taints, and nobody else's";

bug('HIVE-2279', { title, component: 'Hive' }, () => {
  const needs = { newPool: emptyMachinePool() };
  const caughtBy = "The pool's old entries are gone, and the target's stay";
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;
  const [first, second, theirs] = ['reverify.io/first', 'reverify.io/second', 'reverify.io/added-on-target'];

  check("the pool's labels and taints come and go while others stay", options, async ({ newPool }) => {
    const pool = await step('Create a pool of no replicas with a label and a taint', () => newPool.create(first));
    const expectOnly = (...keys: string[]): void => {
      for (const { machineSet, labels, taints } of pool.entries('reverify.io/')) {
        expect(labels, `Node labels of MachineSet ${machineSet}`).to.have.members(keys);
        expect(taints, `Taints of MachineSet ${machineSet}`).to.have.members(keys);
      }
    };
    await step('Add a label and a taint on the target', () => pool.addOnTarget(theirs));
    await step('The MachineSets have both', () => expectOnly(first, theirs));
    await step("Replace the pool's label and taint", () => pool.replaceEntries(second));
    await step(caughtBy, () => expectOnly(second, theirs));
    await step("Remove the pool's label and taint", () => pool.removeEntries());
    await step("Only the target's are left", () => expectOnly(theirs));
  });
});
