import { bug, check, defineKind, expect, given, permitted, step, toDo } from 'reverify';

const title = 'The API server stores the subsets of Endpoints as they were sent';

// OpenShift restricts addresses in the pod and service networks. This one is set aside for documentation.
const addresses = [{ ip: '192.0.2.10' }];
const subsets = [
  { addresses, ports: [{ name: 'http', port: 8080, protocol: 'TCP' }] },
  { addresses, ports: [{ name: 'https', port: 8443, protocol: 'TCP' }] },
];
const endpoints = { apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'manual' }, subsets };

const targetsIn = (some: typeof subsets): string[] =>
  some.flatMap(({ addresses, ports }) => addresses.flatMap(({ ip }) => ports.map(({ port }) => `${ip}:${port}`)));

bug('BZ-1854434', { title, component: 'kube-apiserver', fixedIn: '4.6', brokenKubernetes: '1.17.5' }, () => {
  const needs = { access: permitted(toDo(['create', 'get'], defineKind('v1', 'Endpoints', 'endpoints'))) };
  const caughtBy = 'The subsets are still apart';
  const options = { needs, disrupts: false, beside: 'anything', caughtBy } as const;

  check('two subsets with one address are not merged', options, async ({ oc }) => {
    await given('Create Endpoints that have no Service', () => oc({ input: endpoints })`create -f -`);

    const stored = await given('Every address and port is stored, and no other', async () => {
      const { subsets: stored = [] } = JSON.parse((await oc`get endpoints/manual -o json`).stdout) as typeof endpoints;
      expect(targetsIn(stored), 'targets of Endpoints manual').to.have.members(targetsIn(subsets));
      return stored;
    });

    await step(caughtBy, () => {
      const ports = stored.map(({ ports }) => ports.map(({ port }) => port));
      expect(ports, 'ports of each subset of Endpoints manual').to.deep.equal([[8080], [8443]]);
    });
  });
});
