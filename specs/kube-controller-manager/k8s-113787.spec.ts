import { bug, check, defineKind, eventually, expect, fieldPremise, given, permitted, pods, step, toDo } from 'reverify';
import { controllerManager, steadyNodes, workloads } from 'reverify/node';

const title = 'A DaemonSet reports its status while some of its pods cannot be created';

const labels = { app: 'agent' };
const [daemonSets, quotas] = [defineKind('apps/v1', 'DaemonSet'), defineKind('v1', 'ResourceQuota')];
const daemonSet = (spec: object): object => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name: 'agent' },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
});
const toSeeEvents = toDo(['list'], defineKind('v1', 'Event'));
const access = permitted(toDo(['create', 'get'], daemonSets), toDo(['create', 'get'], quotas), toSeeEvents);

bug('K8S-113787', { title, component: 'kube-controller-manager', fixedIn: '4.14', brokenKubernetes: '1.23.5' }, () => {
  const needs = { workload: workloads(), nodes: steadyNodes({ open: 2 }), access };
  const caughtBy = 'The status counts one pod of two';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('the status is written while quota refuses a pod', options, async ({ cluster, oc, workload, nodes }) => {
    const agent = { name: 'agent', namespace: await oc.namespace() };
    const limits = { ...agent, name: 'limits' };
    cluster.reliesOn(controllerManager);

    await given('Create a quota of one pod', async () => {
      await oc`create quota limits --hard=pods=1`;
      await eventually(async () =>
        expect((await cluster.get(quotas, limits)).status, 'quota status').to.have.property('used'),
      );
    });
    await given('Create a DaemonSet for two nodes', async () => {
      const spec = { ...workload.manifest({ name: 'agent' }).spec, affinity: nodes.affinity };
      await oc({ input: daemonSet(spec) })`create -f -`;
      fieldPremise(cluster, daemonSets, agent, ['metadata', 'generation'], 1);
      fieldPremise(cluster, daemonSets, agent, ['spec', 'template', 'spec', 'affinity'], nodes.affinity);
      fieldPremise(cluster, quotas, limits, ['status'], { hard: { pods: '1' }, used: { pods: '1' } });
    });
    await given('One pod is created, and the quota refuses the other', () =>
      eventually(async () => {
        const { stdout } = await oc`get events --field-selector=reason=FailedCreate -o jsonpath={.items[*].message}`;
        expect(stdout, 'events of the DaemonSet').to.include('exceeded quota: limits,');
        expect((await cluster.list(pods, { namespace: agent.namespace })).length, 'number of pods').to.equal(1);
      }),
    );

    const counts = { observedGeneration: 1, desiredNumberScheduled: 2, currentNumberScheduled: 1 };
    const status = async (): Promise<unknown> => (await cluster.get(daemonSets, agent)).status;
    await step(caughtBy, () => eventually(async () => expect(await status(), 'DaemonSet status').to.include(counts)));
  });
});
