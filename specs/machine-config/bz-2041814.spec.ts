import { bug, check, expect, step } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

const title = 'Editing the older of two KubeletConfigs keeps the newer in force';

bug('BZ-2041814', { title, component: 'Machine Config Operator', fixedIn: '4.11' }, () => {
  const needs = { pool: emptyPool() };
  const caughtBy = 'There are still two MachineConfigs, and the second is in force';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('the older KubeletConfig keeps its rank', options, async ({ pool }) => {
    await step('Label an empty pool', () => pool.label());
    const first = await step('Apply the first KubeletConfig', () => pool.applyKubeletConfig({ maxPods: 201 }));
    const second = await step('Apply the second', () => pool.applyKubeletConfig({ maxPods: 202 }));
    await step('Edit the first', () => pool.editKubeletConfig(first, { maxPods: 203 }));
    await step(caughtBy, async () => {
      const generated = (await pool.sources()).filter((name) => name.startsWith(`99-${pool.name}-generated-kubelet`));
      expect(generated, 'generated MachineConfigs').to.have.members([first.machineConfig, second.machineConfig]);
      expect((await pool.renderedKubeletConf(['maxPods'])).maxPods, 'rendered maxPods').to.equal(202);
    });
  });
});
