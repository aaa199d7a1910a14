import {
  bug,
  check,
  defineKind,
  eventually,
  expect,
  fieldPremise,
  given,
  NotApplicable,
  permitted,
  step,
  toDo,
  toPatch,
} from 'reverify';
import { controllerManager, steadyNodes, workloads } from 'reverify/node';

const title = 'A surging DaemonSet update leaves the nodes that it no longer tolerates';
const component = 'kube-controller-manager';

const labels = { app: 'agent' };
const daemonSets = defineKind('apps/v1', 'DaemonSet');
const updateStrategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
const daemonSet = (spec: object): object => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name: 'agent' },
  spec: { updateStrategy, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
});

bug('OCPBUGS-19452', { title, component, fixedIn: '4.15', brokenKubernetes: '1.23.5' }, () => {
  const access = permitted(toDo(['create'], daemonSets), toPatch(daemonSets));
  const needs = { workload: workloads(), nodes: steadyNodes({ open: 1, tainted: 1 }), access };
  const caughtBy = 'The pod on the tainted node goes';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('no pod stays misscheduled once a toleration is removed', options, async ({ cluster, oc, workload, nodes }) => {
    const agent = { name: 'agent', namespace: await oc.namespace() };
    const status = async (): Promise<unknown> => (await cluster.get(daemonSets, agent)).status;
    const rolledOut = (): Promise<unknown> => oc({ timeout: 'podStart' })`rollout status daemonset/agent`;
    cluster.reliesOn(controllerManager);

    await given('Run a surging DaemonSet on a tainted node and an open one', async () => {
      const pod = workload.manifest({ name: 'agent' });
      const spec = { ...pod.spec, affinity: nodes.affinity, tolerations: nodes.tolerations };
      const { stderr, exitCode } = await oc({ input: { ...pod, spec }, reject: false })`create --dry-run=server -f -`;
      if (/denied (the )?request/.test(stderr)) throw new NotApplicable(`A policy refuses the pod: ${stderr}`);
      expect(exitCode, `exit code of a dry run of its pod ${stderr}`).to.equal(0);
      const { stdout } = await oc({ input: daemonSet(spec) })`create -f - -o jsonpath={..maxSurge}`;
      expect(stdout, 'maxSurge as stored').to.equal('1');
      await rolledOut();
      expect(await status(), 'DaemonSet status').to.include({ numberAvailable: 2, numberMisscheduled: 0 });
    });
    await given('Remove the toleration, and see the controller take note', async () => {
      await oc`patch daemonset/agent --type=merge -p ${'{"spec":{"template":{"spec":{"tolerations":null}}}}'}`;
      await eventually(async () =>
        expect(await status(), 'DaemonSet status').to.include({ desiredNumberScheduled: 1 }),
      );
      fieldPremise(cluster, daemonSets, agent, ['metadata', 'generation'], 2);
    });

    await step(caughtBy, () =>
      eventually(async () => expect(await status(), 'DaemonSet status').to.include({ numberMisscheduled: 0 })),
    );
    await given('The update finishes on the open node', rolledOut);
  });
});
