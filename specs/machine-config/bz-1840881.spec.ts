import { bug, check, expectFields, step } from 'reverify';
import { emptyPool } from 'reverify/machine-config';

const title = 'Deleting the newer of two KubeletConfigs keeps the older';

bug('BZ-1840881', { title, component: 'Machine Config Operator', fixedIn: '4.7' }, () => {
  const caughtBy = 'The first applies again';

  check('the older KubeletConfig applies again', { needs: { pool: emptyPool() }, caughtBy }, async ({ pool }) => {
    const expectRendered = async (maxPods: number): Promise<void> =>
      expectFields('rendered kubelet.conf', await pool.renderedKubeletConf(['maxPods']), { maxPods });

    await step('Label an empty pool', () => pool.label());
    await step('Apply the first KubeletConfig', () => pool.applyKubeletConfig({ maxPods: 211 }));
    const second = await step('Apply the second', () => pool.applyKubeletConfig({ maxPods: 222 }));
    await step('The second is in force', () => expectRendered(222));
    await step('Delete the second', () => pool.deleteKubeletConfig(second));
    await step(caughtBy, () => expectRendered(211));
  });
});
