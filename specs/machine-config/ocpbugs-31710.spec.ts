import { bug, check, expect, step } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

const title = 'A KubeletConfig leaves kubelet.conf in YAML';

bug('OCPBUGS-31710', { title, component: 'Machine Config Operator', fixedIn: '4.17' }, () => {
  const needs = { pool: emptyPool() };
  const caughtBy = 'The rendered kubelet.conf is block YAML with the value';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('the rendered file is YAML', options, async ({ pool }) => {
    await step('Label an empty pool', () => pool.label());
    await step('Apply the KubeletConfig', () => pool.applyKubeletConfig({ maxPods: 233 }));
    await step(caughtBy, async () => {
      const lines = (await pool.renderedFile('/etc/kubernetes/kubelet.conf'))?.split('\n') ?? [];
      expect(
        lines.find((line) => line.includes('maxPods')),
        "kubelet.conf's line for maxPods",
      ).to.equal('maxPods: 233');
    });
  });
});
