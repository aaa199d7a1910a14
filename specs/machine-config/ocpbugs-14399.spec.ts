import { bug, check, expect, NotApplicable, step } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

const title = 'protectKernelDefaults can be turned off';

bug('OCPBUGS-14399', { title, component: 'Machine Config Operator', fixedIn: '4.14' }, () => {
  const caughtBy = 'It is off in the rendered kubelet.conf';
  const options = { needs: { pool: emptyPool() }, disrupts: false, beside: 'anything', caughtBy } as const;

  check('false beats the default', options, async ({ pool }) => {
    // The operator leaves a false value out of the file, and to the kubelet absent means false.
    const isOn = async (): Promise<unknown> =>
      (await pool.renderedKubeletConf(['protectKernelDefaults'])).protectKernelDefaults ?? false;

    await step('It is on without a KubeletConfig', async () => {
      if (!(await isOn()))
        throw new NotApplicable('protectKernelDefaults is off already, so turning it off shows nothing.');
    });
    await step('Label an empty pool', () => pool.label());
    await step('Apply the KubeletConfig', () => pool.applyKubeletConfig({ protectKernelDefaults: false }));
    await step(caughtBy, async () => expect(await isOn(), 'rendered protectKernelDefaults').to.equal(false));
  });
});
