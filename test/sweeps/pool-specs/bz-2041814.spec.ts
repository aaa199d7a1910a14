import { bug, check, expect } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

bug('BZ-2041814', { title: 'An edited KubeletConfig keeps its rank', component: 'Machine Config Operator' }, () => {
  check('the second stays in force', { needs: { pool: emptyPool() } }, async ({ pool }) => {
    await pool.label();
    const first = await pool.applyKubeletConfig({ maxPods: 201 });
    const second = await pool.applyKubeletConfig({ maxPods: 202 });
    await pool.editKubeletConfig(first, { maxPods: 203 });
    const generated = (await pool.sources()).filter((name) => name.startsWith(`99-${pool.name}-`));
    expect(generated, 'generated MachineConfigs').to.have.members([first.machineConfig, second.machineConfig]);
    expect((await pool.renderedKubeletConf()).maxPods, 'rendered maxPods').to.equal(202);
  });
});
