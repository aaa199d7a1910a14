import { bug, check, defineKind, eventually, expect, given, permitted, pods, step, toDo } from 'reverify';
import { steadyNodes, workloads } from 'reverify/node';

const title = 'A finished pod leaves the Endpoints of a Service that publishes unready addresses';

const labels = { app: 'web' };
const spec = { selector: labels, publishNotReadyAddresses: true, ports: [{ port: 8080 }] };
const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec };
const toServe = toDo(['create'], defineKind('v1', 'Service'));
const toSeeEndpoints = toDo(['get'], defineKind('v1', 'Endpoints', 'endpoints'));

bug('BZ-2094954', { title, component: 'kube-controller-manager', fixedIn: '4.11', brokenKubernetes: '1.23.5' }, () => {
  const needs = { workload: workloads(), nodes: steadyNodes(), access: permitted(toServe, toSeeEndpoints) };
  const caughtBy = 'The finished pod is not published';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('Endpoints list the running pod and not the finished one', options, async (met) => {
    const { cluster, oc, workload, nodes } = met;
    const [node] = nodes.open;

    await given('Create a Service that publishes unready addresses', async () => {
      const { stdout } = await oc({ input: service })`create -f - -o jsonpath={.spec.publishNotReadyAddresses}`;
      expect(stdout, 'publishNotReadyAddresses as stored').to.equal('true');
    });
    // A pod without an address was never published.
    await given('Run a pod to its end, where it still has its address', async () => {
      await workload.runToEnd({ name: 'finished', node, labels, command: ['sh', '-c', 'exit 0'] });
      const { status } = await cluster.get(pods, { name: 'finished', namespace: await oc.namespace() });
      expect(status?.phase, 'phase of the finished pod').to.equal('Succeeded');
      expect(status?.podIP, 'address of the finished pod').to.be.a('string');
    });
    // The controller hears of pods in order, so by then it knows that the first has finished.
    const published = await given('A pod that starts after that is published', async () => {
      await workload.start({ name: 'running', node, labels });
      return eventually(async () => {
        const { stdout } = await oc`get endpoints/web -o jsonpath={.subsets[*].addresses[*].targetRef.name}`;
        expect(stdout.split(' '), 'pods in Endpoints web').to.include('running');
        return stdout.split(' ');
      });
    });

    await step(caughtBy, () => expect(published, 'pods in Endpoints web').to.not.include('finished'));
  });
});
