import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../api/client.ts';
import { isReady, namespaces, nodes, pods, type Node } from '../api/kinds.ts';
import { publishesRootCa } from '../control-plane/flags.ts';
import { modelOf } from './operator-pods.ts';

/** It polls, because a view lasts as long as the lab, and would follow every ledger that a run writes. */
async function untilExists(api: Api, kind: string, name: string, namespace: string): Promise<void> {
  while (!(await api.get({ apiVersion: 'v1', kind }, name, namespace))) await sleep(20);
}

export async function untilUsable(api: Api, nodeCount: number, operatorPodCount: number): Promise<void> {
  const [nodeView, podView] = await Promise.all([api.watch(nodes), api.watch(pods)]);
  const usable = (node: Node): boolean =>
    isReady(node) && !node.spec.taints?.some(({ key }) => key === 'node.kubernetes.io/not-ready');
  await nodeView.until(() => nodeView.all().filter(usable).length >= nodeCount);
  await podView.until(() => podView.all().filter((pod) => modelOf(pod) && isReady(pod)).length >= operatorPodCount);
  await untilExists(api, 'ServiceAccount', 'default', 'default');
}

/** Waits for what the control plane creates in its own time, or `prove` would take it for something that a check left. */
export async function untilControlPlaneRests(kubernetes: string, target: Api, hub?: Api): Promise<void> {
  for (const api of hub ? [target, hub] : [target]) await untilExists(api, 'Service', 'kubernetes', 'default');
  if (!publishesRootCa(kubernetes)) return;
  for (const { metadata } of await target.list(namespaces))
    await untilExists(target, 'ConfigMap', 'kube-root-ca.crt', metadata.name);
}
