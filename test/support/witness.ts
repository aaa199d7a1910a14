import { createInterface } from 'node:readline';
import { Api } from '../../lab/api/client.ts';
import type { Lab } from '../../lab/index.ts';
import { accessIn } from './front.ts';

/** The lab's own client, so that what a test sees owes nothing to the helpers. */
export function labClient(lab: Lab) {
  const { cluster, user } = accessIn(lab.kubeconfig);
  const [ca, cert, key] = [
    cluster['certificate-authority-data'],
    user['client-certificate-data'],
    user['client-key-data'],
  ].map(atob);
  return new Api(cluster.server, { ca, cert, key });
}

/** Counts the reboots of the nodes that a lab has now, and the most of them that were out at once. */
export async function witnessNodes(lab: Lab) {
  const api = labClient(lab);
  const { items, metadata } = await api.request<any>('GET', '/api/v1/nodes');
  const nodes = new Map<string, any>(items.map((node) => [node.metadata.name, node]));
  const isOut = ({ spec, status }) =>
    spec.unschedulable || !status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  const seen = { reboots: 0, mostOut: 0 };
  const input = await api.open('GET', `/api/v1/nodes?watch=1&resourceVersion=${metadata.resourceVersion}`);
  const lines = createInterface({ input }).on('error', () => undefined);
  lines.on('line', (line) => {
    const { object: node } = JSON.parse(line);
    const previous = nodes.get(node.metadata.name);
    if (!previous) return;
    nodes.set(node.metadata.name, node);
    if (previous.status.nodeInfo.bootID !== node.status.nodeInfo.bootID) seen.reboots++;
    seen.mostOut = Math.max(seen.mostOut, [...nodes.values()].filter(isOut).length);
  });
  return { seen, [Symbol.dispose]: () => (lines.close(), void input.on('error', () => undefined).destroy()) };
}
