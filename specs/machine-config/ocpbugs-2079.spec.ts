import { bug, check, expect, onEach, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';

const title = 'systemReserved.ephemeral-storage reaches the kubelet';
// Not the default of 1Gi. With the bug nothing is reserved, whatever the pool's owner has set.
const storage = '3072Mi';
const kubeletSettings = { systemReserved: { 'ephemeral-storage': storage } };

bug('OCPBUGS-2079', { title, component: 'Machine Config Operator', fixedIn: '4.12' }, () => {
  const needs = { pool: poolToReconfigure({ canaryOnly: true, kubeletSettings }) };
  const caughtBy = 'Allocatable storage follows the reservation';
  const options = { needs, disrupts: 'reboots nodes', beside: 'anything', caughtBy } as const;

  check('allocatable storage follows it', options, async ({ pool }) => {
    await step('Label the pool', () => pool.label());
    const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig(kubeletSettings));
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
