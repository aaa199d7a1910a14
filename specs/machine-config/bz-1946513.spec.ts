import { bug, check, expect, onEach, step, type Node } from 'reverify';
import { poolToReconfigure, type KubeletSettings } from 'reverify/machine-config';
import { largerMemoryReservation } from 'reverify/node';

const title = 'systemReserved.memory reaches the kubelet';
const kubeletSettings = (nodes: Node[]): KubeletSettings => ({
  systemReserved: { memory: largerMemoryReservation(nodes) },
});

bug('BZ-1946513', { title, component: 'Machine Config Operator', fixedIn: '4.8' }, () => {
  // A kubelet whose reservedMemory no longer adds up to its reservations does not start.
  const needs = { pool: poolToReconfigure({ canaryOnly: true, clashesWith: ['reservedMemory'], kubeletSettings }) };
  const caughtBy = 'Allocatable memory follows the reservation';
  const options = { needs, disrupts: 'reboots nodes', beside: 'anything', caughtBy } as const;

  check('allocatable memory follows it', options, async ({ pool }) => {
    const memory = largerMemoryReservation(pool.affectedNodes);

    await step('Label the pool', () => pool.label());
    const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig(pool.declaredSettings));
    const nodes = await step('Wait for the rolling update', () => pool.rolledOut(config));
    const conf = await step("Read the kubelet's other reservations", () => pool.renderedKubeletConf());
    await onEach(nodes, (node) =>
      step(caughtBy, async () => {
        expect(await node.systemReserved('memory', conf), 'systemReserved.memory, by allocatable').to.equal(memory);
      }),
    );
  });
});
