import { bug, check, expect, step } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

const title = 'Deleting the newer of two KubeletConfigs keeps the older';

bug('BZ-1840881', { title, component: 'Machine Config Operator', fixedIn: '4.7' }, () => {
  const caughtBy = 'The first applies again';
  const options = { needs: { pool: emptyPool() }, disrupts: false, beside: 'anything', caughtBy } as const;

  check('the older KubeletConfig applies again', options, async ({ pool }) => {
    const maxPods = async (): Promise<unknown> => (await pool.renderedKubeletConf(['maxPods'])).maxPods;

    // Neither may be what the pool falls back to once it has lost both.
    const fallback = Number((await step('Read maxPods without them', maxPods)) ?? 110);
    const [older, newer] = [fallback + 1, fallback + 2];
    await step('Label an empty pool', () => pool.label());
    await step('Apply the first KubeletConfig', () => pool.applyKubeletConfig({ maxPods: older }));
    const second = await step('Apply the second', () => pool.applyKubeletConfig({ maxPods: newer }));
    await step('The second is in force', async () => expect(await maxPods(), 'rendered maxPods').to.equal(newer));
    await step('Delete the second', () => pool.deleteKubeletConfig(second));
    await step(caughtBy, async () => expect(await maxPods(), 'rendered maxPods').to.equal(older));
  });
});
