import { bug, check, defineKind, eventually, expect, fieldPremise, given, permitted, step, toDo } from 'reverify';
import { controllerManager, disruptionBudget, steadyNodes, workloads } from 'reverify/node';

const title = 'A pod without a controller does not freeze a disruption budget';

const labels = { app: 'web' };
const deployments = defineKind('apps/v1', 'Deployment');
const deployment = (spec: object): object => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
});

bug('K8S-103414', { title, component: 'kube-controller-manager', fixedIn: '4.9', brokenKubernetes: '1.17.5' }, () => {
  const access = permitted(toDo(['create', 'get', 'list', 'watch', 'patch'], deployments));
  const needs = { workload: workloads(), nodes: steadyNodes(), budget: disruptionBudget(), access };
  const caughtBy = 'The budget follows the Deployment';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('a maxUnavailable budget keeps counting beside a bare pod', options, async (met) => {
    const { cluster, oc, workload, nodes, budget } = met;
    const rolledOut = (): Promise<unknown> => oc({ timeout: 'podStart' })`rollout status deployment/web`;
    cluster.reliesOn(controllerManager);

    await given('Start a Deployment of two pods', async () => {
      await oc({ input: deployment(workload.manifest({ name: 'web' }).spec) })`create -f -`;
      await rolledOut();
    });
    await given('A budget of one unavailable pod counts them', async () => {
      await budget.create(labels, { maxUnavailable: 1 });
      await budget.reaches({ expectedPods: 2, disruptionsAllowed: 1 });
    });
    await given('Start a bare pod under it', () => workload.start({ name: 'stray', node: nodes.open[0], labels }));
    await given('Scale the Deployment to three', async () => {
      await oc`patch deployment/web -p ${'{"spec":{"replicas":3}}'}`;
      await rolledOut();
      const web = { name: 'web', namespace: await oc.namespace() };
      fieldPremise(cluster, deployments, web, ['spec', 'replicas'], 3);
      fieldPremise(cluster, deployments, web, ['status', 'readyReplicas'], 3);
    });

    await step(caughtBy, () =>
      eventually(async () => {
        const status = await budget.status();
        expect(status?.expectedPods, 'pods that the budget expects').to.equal(3);
        expect(status?.disruptionsAllowed, 'disruptions that it allows').to.be.above(0);
      }),
    );
  });
});
