import { bug, check, expect, onEach, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';
import { largerMemoryReservation } from 'reverify/node';

const title = 'systemReserved.memory reaches the kubelet';

bug('BZ-1946513', { title, component: 'Machine Config Operator', fixedIn: '4.8' }, () => {
  // A kubelet whose reservedMemory no longer adds up to its reservations does not start.
  const needs = { pool: poolToReconfigure({ canaryOnly: true, clashesWith: ['reservedMemory'] }) };
  const caughtBy = 'Allocatable memory follows the reservation';

  check('allocatable memory follows it', { needs, disrupts: 'reboots nodes', caughtBy }, async ({ pool }) => {
    const memory = largerMemoryReservation(pool.affectedNodes);

    await step('Label the pool', () => pool.label());
    const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig({ systemReserved: { memory } }));
    const nodes = await step('Wait for the rolling update', () => pool.rolledOut(config));
    const conf = await step("Read the kubelet's other reservations", () => pool.renderedKubeletConf());
    await onEach(nodes, (node) =>
      step(caughtBy, async () => {
        expect(await node.systemReserved('memory', conf), 'systemReserved.memory, by allocatable').to.equal(memory);
      }),
    );
  });
});
