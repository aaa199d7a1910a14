import { expect } from 'chai';
import type { Lab } from '../../lab/index.ts';
import { eventually, oc, ocCreate, ocJson } from './lab.ts';

/** Keeps the canary from draining, so that the test decides when the run may go on. Returns the release. */
export async function blockDrains(lab: Lab) {
  const { items } = await ocJson(lab, ['get', 'nodes', '-l', 'node-role.kubernetes.io/worker']);
  const containers = [{ name: 'c', image: 'db' }];
  await ocCreate(lab, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'shop', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } },
  });
  await eventually(() =>
    ocCreate(lab, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'shop', name: 'db-0', labels: { app: 'db' } },
      spec: { nodeName: items[0].metadata.name, containers },
    }),
  );
  // A second pod that never starts makes the budget look as if it were recovering, so the run does not avoid the node.
  await ocCreate(lab, {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace: 'shop', name: 'db-1', labels: { app: 'db' } },
    spec: { nodeSelector: { no: 'where' }, containers },
  });
  await oc(lab, ['create', 'pdb', 'db', '-n', 'shop', '--selector=app=db', '--min-available=1']);
  await eventually(async () =>
    expect((await ocJson(lab, ['get', 'pdb', 'db', '-n', 'shop'])).status).to.include({
      currentHealthy: 1,
      expectedPods: 2,
    }),
  );
  return () => oc(lab, ['delete', 'namespace', 'shop']);
}
