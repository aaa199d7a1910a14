import { bug, check, expect, onEach, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';

bug('OCPBUGS-2079', { title: 'Reserved storage reaches the kubelet', component: 'Machine Config Operator' }, () => {
  const needs = { pool: poolToReconfigure({ canaryOnly: true }) };

  check('allocatable storage follows it', { needs }, async ({ pool }) => {
    await pool.label();
    const config = await pool.applyKubeletConfig({ systemReserved: { 'ephemeral-storage': '3072Mi' } });
    const nodes = await step('Wait for the rolling update', () => pool.rolledOut(config));
    const conf = await pool.renderedKubeletConf();
    await onEach(nodes, async (node) => {
      expect(await node.systemReserved('ephemeral-storage', conf), 'reserved storage').to.equal('3072Mi');
    });
  });
});
