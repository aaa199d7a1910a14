import { bug, check, expect, step } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

const title = 'A KubeletConfig made before its pool is labelled still applies';

bug('BZ-1841358', { title, component: 'Machine Config Operator', fixedIn: '4.6' }, () => {
  const caughtBy = 'It succeeds and is rendered';
  const options = { needs: { pool: emptyPool() }, disrupts: false, beside: 'anything', caughtBy } as const;

  check('is retried once the pool is labelled', options, async ({ pool }) => {
    const settings = { maxPods: 233 };

    const config = await step('Create the KubeletConfig', () => pool.createKubeletConfig(settings));
    await step('It reports that no pool matches', () => pool.unmatched(config));
    await step('Label the pool', () => pool.label());
    await step(caughtBy, async () => {
      await pool.rendered(config, { deadline: 'configRetry', blame: 'product' });
      const { maxPods } = await pool.renderedKubeletConf(['maxPods']);
      expect(maxPods, 'rendered maxPods').to.equal(settings.maxPods);
    });
  });
});
