import { fieldPremise, Inconclusive, note, pods, type Cluster } from 'reverify';
import { parseCpuSet } from './cpu-set.ts';
import type { Workloads } from './workload.ts';

/** The CPUs that a Guaranteed one-CPU pod gets on the node. Undefined, with a note, where there is no room for one. */
export async function cpusOfGuaranteedPod(
  cluster: Cluster,
  node: string,
  workloads: Workloads,
): Promise<number[] | undefined> {
  const name = `pinned-${node.replaceAll('.', '-').slice(0, 200)}`;
  const resources = { cpu: '1', memory: '64Mi' };
  // The kubelet's own admission is the one true judge of whether there is room.
  const result = await workloads.runToEnd({ name, node, command: ['cat', '/proc/self/status'], resources });
  if ('refusal' in result) {
    note(`${node} has no room for a Guaranteed one-CPU pod (${result.refusal}), so pinning was not tried there.`);
    return undefined;
  }
  // Admission may lower a request or add a container, and the kubelet pins only a pod that is Guaranteed.
  const pod = { name, namespace: await workloads.namespace() };
  const sent = { requests: resources, limits: resources };
  fieldPremise(cluster, pods, pod, ['spec', 'containers', { name: 'main' }, 'resources'], sent);
  fieldPremise(cluster, pods, pod, ['status', 'qosClass'], 'Guaranteed');

  const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(result.output)?.[1];
  if (!allowed) throw new Inconclusive(`The pod on ${node} did not print Cpus_allowed_list.`);
  return parseCpuSet(allowed);
}
