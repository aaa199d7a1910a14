import { bug, check, eventually, expect, given, nodes, pods, premise, step } from 'reverify';
import { poolToReconfigure } from 'reverify/machine-config';
import { annotation, disruptionBudget, workloads } from 'reverify/node';

const title = 'A node that is uncordoned during its drain is cordoned again';

bug('OCPBUGS-60537', { title, component: 'Machine Config Operator', fixedIn: '4.21' }, () => {
  const needs = { pool: poolToReconfigure({ canaryOnly: true }), work: workloads(), budget: disruptionBudget() };
  const caughtBy = 'It is cordoned again';
  const options = { needs, disrupts: 'reboots nodes', beside: 'anything', caughtBy } as const;

  check('the operator restores its cordon', options, async ({ pool, work, budget, oc, cluster }) => {
    const name = pool.affectedNodes[0]?.metadata.name ?? '';
    const labels = { app: 'holder' };
    const isCordoned = async (): Promise<void> => {
      expect((await cluster.get(nodes, { name })).spec?.unschedulable, `unschedulable of ${name}`).to.equal(true);
    };

    const pod = await step('Start a pod on the node', () => work.start({ name: 'holder', node: name, labels }));
    await step('Protect it with a budget', async () => {
      await budget.create(labels, { minAvailable: 1 });
      await budget.reaches({ currentHealthy: 1, disruptionsAllowed: 0 });
    });
    await step('Label the pool', () => pool.label());
    const config = await step('Apply a KubeletConfig', () => pool.applyKubeletConfig({ nodeStatusMaxImages: 49 }));
    await step('Start the rollout', () => pool.startRollout());
    await given('The drain begins', () => eventually(isCordoned));
    premise('the budget holds the drain', async () => {
      const node = await cluster.get(nodes, { name });
      const isDraining = annotation(node, 'desiredDrain') !== annotation(node, 'lastAppliedDrain');
      return isDraining ? undefined : 'No drain is under way.';
    });

    await step('Uncordon the node', () => oc`adm uncordon ${name}`);
    // The operator looks again only when its present attempt to drain has ended, after 90 s.
    await step(caughtBy, () => eventually(isCordoned));
    await step('Delete the pod', () => cluster.change.delete(pods, pod.metadata));
    await step('The update ends', () => pool.rolledOut(config));
  });
});
