import { bug, check, expect, onEach, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';

const title = 'systemReserved.ephemeral-storage reaches the kubelet';

bug('OCPBUGS-2079', { title, component: 'Machine Config Operator', fixedIn: '4.12' }, () => {
  const needs = { pool: poolToReconfigure({ canaryOnly: true }) };
  const caughtBy = 'Allocatable storage follows the reservation';

  check('allocatable storage follows it', { needs, disrupts: 'reboots nodes', caughtBy }, async ({ pool }) => {
    // Not the default of 1Gi. With the bug nothing is reserved, whatever the pool's owner has set.
    const storage = '3072Mi';
    const settings = { systemReserved: { 'ephemeral-storage': storage } };

    await step('Label the pool', () => pool.label());
    const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig(settings));
    const nodes = await step('Wait for the rolling update', () => pool.rolledOut(config));
    const conf = await step("Read the kubelet's other reservations", () => pool.renderedKubeletConf());
    await onEach(nodes, (node) =>
      step(caughtBy, async () => {
        expect(await node.systemReserved('ephemeral-storage', conf), 'reserved storage, by allocatable').to.equal(
          storage,
        );
      }),
    );
  });
});
