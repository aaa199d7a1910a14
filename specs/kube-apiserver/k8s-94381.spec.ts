import { bug, check, eventually, expect, fieldPremise, given, isTrue, pods, step } from 'reverify';
import { disruptionBudget, steadyNodes, workloads } from 'reverify/node';

const title = 'A disruption budget that is met does not hold an unready pod';

const labels = { app: 'web' };
const neverReady = { readinessGates: [{ conditionType: 'example.com/never-set' }] };

bug('K8S-94381', { title, component: 'kube-apiserver', fixedIn: '4.7', brokenKubernetes: '1.17.5' }, () => {
  const needs = { workload: workloads(), nodes: steadyNodes(), budget: disruptionBudget() };
  const caughtBy = 'The unready pod is evicted';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('an unready pod is evicted under a budget with none to spare', options, async (met) => {
    const { cluster, oc, workload, nodes, budget } = met;
    const [node] = nodes.open;

    const { metadata } = await given('Start a healthy pod', () => workload.start({ name: 'healthy', node, labels }));
    fieldPremise(cluster, pods, metadata, ['status', 'conditions', { type: 'Ready' }, 'status'], 'True');

    // A Pending pod would be free to go by the earlier fix of K8S-83906.
    await given('Start a pod that runs, and is not Ready', async () => {
      const pod = workload.manifest({ name: 'sick', node, labels });
      await oc({ input: { ...pod, spec: { ...pod.spec, ...neverReady } } })`create -f -`;
      const runsUnready = async (): Promise<void> => {
        const sick = await cluster.get(pods, { name: 'sick', namespace: metadata.namespace });
        expect([sick.status?.phase, isTrue(sick, 'Ready')], 'its phase and readiness').to.eql(['Running', false]);
      };
      await eventually(runsUnready, { within: 'podStart' });
    });
    await given('Cover both with a budget that wants one', async () => {
      await budget.create(labels, { minAvailable: 1 });
      await budget.reaches({ expectedPods: 2, currentHealthy: 1, disruptionsAllowed: 0 });
    });
    await given('The budget holds the healthy pod', async () => {
      expect(await budget.evict(oc, 'healthy'), 'eviction of the healthy pod').to.equal('refused');
    });

    await step(caughtBy, async () => {
      expect(await budget.evict(oc, 'sick'), 'eviction of the unready pod').to.equal('evicted');
    });
  });
});
