import { bug, check, expect, given, step } from 'reverify';
import { disruptionBudget, workloads } from 'reverify/node';

const title = 'A disruption budget does not hold a pod that is terminating';

const labels = { app: 'web' };
// A pod that has ended was always free to go. So this one ignores TERM, and the finalizer keeps it in the API.
const command = ['sh', '-c', 'trap "" TERM; exec sleep 86400'];
const metadata = { name: 'leaving', labels, finalizers: ['example.com/hold'] };

bug('K8S-91342', { title, component: 'kube-apiserver', fixedIn: '4.6', brokenKubernetes: '1.17.5' }, () => {
  const needs = { workload: workloads(), budget: disruptionBudget() };
  const caughtBy = 'The terminating pod is evicted';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('a terminating pod is evicted under a budget that is not met', options, async ({ oc, workload, budget }) => {
    const input = { ...workload.manifest({ name: 'leaving', command }), metadata };
    await given('Create a pod that is slow to leave', () => oc({ input })`create -f -`);
    await given('Cover it with a budget that wants one, and see it become healthy', async () => {
      await budget.create(labels, { minAvailable: 1 });
      await budget.reaches({ currentHealthy: 1 });
    });
    await given('The budget holds it', async () => {
      expect(await budget.evict(oc, 'leaving'), 'eviction of the healthy pod').to.equal('refused');
    });
    // A budget that is met would let any unready pod go, by the later fix of K8S-94381.
    await given('Delete it, so that the budget is no longer met', async () => {
      await oc`delete pod/leaving --grace-period=30 --wait=false`;
      await budget.reaches({ expectedPods: 1, currentHealthy: 0 });
    });

    await step(caughtBy, async () => {
      expect(await budget.evict(oc, 'leaving'), 'eviction of the terminating pod').to.equal('evicted');
    });
    await given('It had not ended by then', async () => {
      const { stdout } = await oc`get pod/leaving -o jsonpath={.status.phase}`;
      expect(stdout, 'phase of the terminating pod').to.equal('Running');
    });
  });
});
