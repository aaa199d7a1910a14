import { expect } from 'chai';
import type { Lab } from '../../lab/index.ts';
import { eventually, oc, ocCreate, ocJson } from './lab.ts';

/**
 * Keeps the canary from draining, so that the test decides when the run may go on. Returns the release.
 * Every worker gets a held pod, db-0 on the first, since a run would otherwise choose a free one.
 */
export async function blockDrains(lab: Lab) {
  const { items: workers } = await ocJson(lab, ['get', 'nodes', '-l', 'node-role.kubernetes.io/worker']);
  const shop = await ocCreate(lab, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'shop', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } },
  });
  // A run drains no node that has a pod without a controller.
  const ownerReferences = [
    { apiVersion: 'v1', kind: 'Namespace', name: 'shop', uid: shop.metadata.uid, controller: true },
  ];
  // One more pod that never starts makes the budget look as if it were recovering, so that the run waits for it.
  const places = [...workers.map(({ metadata }) => ({ nodeName: metadata.name })), { nodeSelector: { no: 'where' } }];
  for (const [index, place] of places.entries()) {
    await eventually(() =>
      ocCreate(lab, {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { namespace: 'shop', name: `db-${index}`, labels: { app: 'db' }, ownerReferences },
        spec: { ...place, containers: [{ name: 'c', image: 'db' }] },
      }),
    );
  }
  await oc(lab, ['create', 'pdb', 'db', '-n', 'shop', '--selector=app=db', `--min-available=${workers.length}`]);
  await eventually(async () =>
    expect((await ocJson(lab, ['get', 'pdb', 'db', '-n', 'shop'])).status).to.include({
      currentHealthy: workers.length,
      expectedPods: places.length,
    }),
  );
  return () => oc(lab, ['delete', 'namespace', 'shop']);
}
