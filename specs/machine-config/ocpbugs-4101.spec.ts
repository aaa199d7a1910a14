import { bug, check, expect, onEach, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';

const title = 'An empty systemReserved value gets its default';

bug('OCPBUGS-4101', { title, component: 'Machine Config Operator', fixedIn: '4.13' }, () => {
  const needs = { pool: poolToReconfigure({ verifiesReturn: true }) };
  const caughtBy = 'The rendered file has the default';
  const options = { needs, disrupts: 'reboots nodes', beside: 'anything', caughtBy } as const;

  check('the kubelet starts, and reserves 1Gi of storage', options, async ({ pool }) => {
    const settings = { systemReserved: { 'ephemeral-storage': '' } };

    await step('Label the pool', () => pool.label());
    const config = await step('Apply the KubeletConfig', () => pool.applyKubeletConfig(settings));
    // The pool is still empty, so a regression that shows here costs no node.
    await step(caughtBy, async () => {
      const sizing = await pool.renderedFile('/etc/node-sizing-enabled.env');
      expect(sizing ?? '', 'node-sizing-enabled.env').to.match(/^SYSTEM_RESERVED_ES=1Gi$/m);
    });
    const nodes = await step('The node returns from its reboot', () => pool.rolledOut(config));
    const conf = await step("Read the kubelet's other reservations", () => pool.renderedKubeletConf());
    await onEach(nodes, (node) =>
      step('The running kubelet has the default', async () => {
        expect(await node.systemReserved('ephemeral-storage', conf), 'reserved storage').to.equal('1024Mi');
      }),
    );
  });
});
