import { bug, check, consistently, expect, nodes, premise, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';
import { annotation } from 'reverify/node';

const title = 'A rollout leaves a cordoned node alone';

bug('OCPBUGS-33397', { title, component: 'Machine Config Operator', fixedIn: '4.17' }, () => {
  const needs = { pool: poolToReconfigure({ nodes: 2, maxUnavailable: 2 }) };
  const caughtBy = 'The cordoned node is left alone';
  const options = { needs, disrupts: 'reboots nodes', caughtBy };

  check('it stays cordoned and on its old config', options, async ({ pool, oc, cluster }) => {
    const [name = '', other = ''] = pool.affectedNodes.map(({ metadata }) => metadata.name);

    await step('Move two workers into the pool', () => pool.takeInNodes());
    await step('Cordon one', () => oc`adm cordon ${name}`);
    using cordoned = await cluster.view(nodes, { name });
    const oldConfig = annotation(await cluster.get(nodes, { name }), 'desiredConfig');
    // With the bug, the operator gives the node a new config first, and lifts the cordon afterwards.
    let wasLifted = false;
    cordoned.onChange(({ object }) => {
      wasLifted ||= !object.spec?.unschedulable && annotation(object, 'desiredConfig') === oldConfig;
    });
    premise(`node ${name} keeps our cordon`, () => (wasLifted ? 'Someone else lifted it.' : undefined));

    await step('Label the pool', () => pool.label());
    const config = await step('Apply a KubeletConfig', () => pool.applyKubeletConfig({ nodeStatusMaxImages: 49 }));
    await step('The other node updates', () => pool.rolledOut(config, { only: [other] }));
    const isLeftAlone = async (): Promise<void> => {
      const node = await cluster.get(nodes, { name });
      expect(annotation(node, 'desiredConfig'), `desiredConfig of ${name}`).to.equal(oldConfig);
      expect(node.spec?.unschedulable, `unschedulable of ${name}`).to.equal(true);
    };
    await step(caughtBy, () => consistently(isLeftAlone, { during: 'poolQuiet' }));
  });
});
