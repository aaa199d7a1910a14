import { fileURLToPath } from 'node:url';
import { apiFrom } from '../../lab/control-plane/kubeconfig.ts';
import type { Lab } from '../../lab/index.ts';
import { oc } from './lab.ts';

export const ocWrites = ['--spec', fileURLToPath(new URL('specs/oc-writes.spec.ts', import.meta.url))];

function deployment(name: string, replicas: number) {
  const labels = { app: name };
  const containers = ['first', 'second'].map((container) => ({ name: container, image: 'any' }));
  const template = { metadata: { labels }, spec: { containers, terminationGracePeriodSeconds: 0 } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'theirs', name, labels }, spec };
}

/** Someone else's namespace, `theirs`, with things in it for a spec to edit. */
export async function giveOthersObjects(lab: Lab) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'privileged' };
  const metadata = { namespace: 'theirs', name: 'settings' };
  const items = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'theirs', labels } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { a: 'was', b: 'was' } },
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { key: 'their-own-password' } },
    deployment('web', 0),
    deployment('busy', 1),
  ];
  await oc(lab, ['create', '-f', '-'], { apiVersion: 'v1', kind: 'List', items });
  await oc(lab, ['wait', '-n', 'theirs', 'deployment/busy', '--for=condition=Available', '--timeout=60s']);
}

/** What the lab's snapshot does not cover. */
export async function othersDeployments(lab: Lab) {
  using api = apiFrom(lab.kubeconfig);
  const items = await api.list<any>({ apiVersion: 'apps/v1', kind: 'Deployment' }, { namespace: 'theirs' });
  return Object.fromEntries(
    items.map(({ metadata: { name, labels }, spec }) => [`Deployment ${name}`, { labels, spec }]),
  );
}
