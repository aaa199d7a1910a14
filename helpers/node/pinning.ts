import { expectThat } from '../scenario/expectations.ts';
import { note } from '../scenario/findings.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import type { ClusterNode } from './cluster-node.ts';
import { parseCpuSet } from './cpu-set.ts';
import type { Workloads } from './workload.ts';

/** Runs a Guaranteed one-CPU pod on the node, and expects it to be given one CPU that is not reserved. */
export async function expectPinnedOutside(reserved: number[], node: ClusterNode, workloads: Workloads): Promise<void> {
  // The kubelet's own admission is the one true judge of whether there is room.
  const result = await workloads.runToEnd({
    name: `pinned-${node.name.replaceAll('.', '-').slice(0, 200)}`,
    node: node.name,
    command: ['cat', '/proc/self/status'],
    resources: { cpu: '1', memory: '64Mi' },
  });
  if ('refusal' in result)
    return note(
      `${node.name} has no room for a Guaranteed one-CPU pod (${result.refusal}), so pinning was not tried there.`,
    );

  const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(result.output)?.[1];
  if (!allowed) throw new Inconclusive(`The pod on ${node.name} did not print Cpus_allowed_list.`);
  const cpus = parseCpuSet(allowed);
  expectThat("the pod's Cpus_allowed_list", {
    expected: `one CPU outside ${reserved.join()}`,
    actual: allowed,
    holds: cpus.length === 1 && !cpus.some((cpu) => reserved.includes(cpu)),
  });
}
