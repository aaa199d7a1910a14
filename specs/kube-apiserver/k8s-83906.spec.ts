import { bug, check, expect, fieldPremise, given, pods, step } from 'reverify';
import { disruptionBudget, steadyNodes, workloads } from 'reverify/node';

const title = 'A disruption budget does not hold a Pending pod';

const labels = { app: 'web' };
const nowhere = { nodeSelector: { 'example.com/no-such-node': 'true' } };

bug('K8S-83906', { title, component: 'kube-apiserver', fixedIn: '4.6', brokenKubernetes: '1.17.5' }, () => {
  const needs = { workload: workloads(), nodes: steadyNodes(), budget: disruptionBudget() };
  const caughtBy = 'The Pending pod is evicted';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('a Pending pod is evicted under a budget that is not met', options, async (met) => {
    const { cluster, oc, workload, nodes, budget } = met;

    await given('Start a healthy pod', () => workload.start({ name: 'healthy', node: nodes.open[0], labels }));
    await given('Create a pod that no node takes', async () => {
      const pod = workload.manifest({ name: 'waiting', labels });
      await oc({ input: { ...pod, spec: { ...pod.spec, ...nowhere } } })`create -f -`;
      fieldPremise(cluster, pods, { name: 'waiting', namespace: await oc.namespace() }, ['status', 'phase'], 'Pending');
    });
    // A budget that is met would let any unready pod go, by the later fix of K8S-94381.
    await given('Cover both with a budget that wants two', async () => {
      await budget.create(labels, { minAvailable: 2 });
      await budget.reaches({ expectedPods: 2, currentHealthy: 1 });
    });
    await given('The budget holds the healthy pod', async () => {
      expect(await budget.evict(oc, 'healthy'), 'eviction of the healthy pod').to.equal('refused');
    });

    await step(caughtBy, async () => {
      expect(await budget.evict(oc, 'waiting'), 'eviction of the Pending pod').to.equal('evicted');
    });
  });
});
