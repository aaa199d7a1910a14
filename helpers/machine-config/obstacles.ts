// What would make a check lose something, or fail to answer. All of it is known before the first write.
import { defineKind, NotApplicable, type Cluster, type KubeObject, type Node, toDo, type Kind } from 'reverify';
import { requireCreateAdmitted, requirePatchAdmitted } from 'reverify/domain';
import { imageOf, kubeletConfPath, machineConfigPools, type MachineConfigPool } from 'reverify/node';
import { group, kubeletConfigs, machineOsConfigs } from './kinds.ts';
import type { KubeletConfig } from './kinds.ts';
import { newPoolDraft, selectorLabel } from './marks.ts';

interface MachineConfiguration extends KubeObject {
  spec?: { nodeDisruptionPolicy?: { files?: { path: string; actions?: { type: string }[] }[] } };
}

const machineConfigurations = defineKind<MachineConfiguration>('operator.openshift.io/v1', 'MachineConfiguration');

/** Undefined where the kind is not served. A guard that may not be read is not clear. */
async function readGuard<T extends KubeObject, Value>(
  cluster: Cluster,
  verb: 'get' | 'list',
  kind: Kind<T>,
  read: (kind: Kind<T>) => Promise<Value>,
): Promise<Value | undefined> {
  if (!(await cluster.serves(kind))) return undefined;
  await cluster.requirePermissions(toDo([verb], kind));
  return read(kind);
}

/** A node that leaves a layered pool is rebased to the stock image. */
export async function requireNotLayered(
  cluster: Cluster,
  pool: string,
  members: Node[],
  advice: string,
): Promise<void> {
  const listed = await Promise.all(
    ['v1', 'v1alpha1'].map((version) =>
      readGuard(cluster, 'list', { ...machineOsConfigs, apiVersion: `${group}/${version}` }, (kind) =>
        cluster.list(kind),
      ),
    ),
  );
  const config = listed.flatMap((some) => some ?? []).find(({ spec }) => spec?.machineConfigPool?.name === pool);
  const image = config ? `MachineOSConfig ${config.metadata.name}` : members.map(imageOf).find(Boolean);
  if (image) {
    throw new NotApplicable(
      `Pool ${pool} boots an image that is built on the cluster (${image}), and a canary would lose all that it adds. ${advice}`.trim(),
    );
  }
}

/** Only a boot clears the CPU manager's state: after a mere restart the kubelet crash-loops, and after none it is as before. */
export async function policyAgainstReboot(cluster: Cluster): Promise<string | undefined> {
  const configuration = await readGuard(cluster, 'get', machineConfigurations, (kind) =>
    cluster.find(kind, { name: 'cluster' }),
  );
  // A policy for a folder covers the files beneath it, and the closest one counts.
  const [policy] = (configuration?.spec?.nodeDisruptionPolicy?.files ?? [])
    .filter(({ path }) => `${kubeletConfPath}/`.startsWith(path.replace(/\/?$/, '/')))
    .sort((one, other) => other.path.length - one.path.length);
  const actions = policy?.actions?.map(({ type }) => type) ?? [];
  if (!policy || actions.includes('Reboot')) return undefined;
  return `The node disruption policy for ${policy.path} in MachineConfiguration cluster says ${actions.join(', ') || 'nothing'} instead of Reboot, so a kubelet would not start afresh on a new kubelet.conf.`;
}

/** Our KubeletConfig carries the owner's settings, this one too. */
export function requireLogEndpoint(owner: KubeletConfig | undefined): void {
  if (owner?.spec.kubeletConfig?.enableDebuggingHandlers === false) {
    throw new NotApplicable(
      `KubeletConfig ${owner.metadata.name} sets enableDebuggingHandlers: false, so these kubelets serve no pod logs, and this check could not read what it runs there.`,
    );
  }
}

/** The webhooks of a managed cluster refuse what RBAC allows. Give a new pool's name, or the pool that is labelled. */
export async function requireWritesAdmitted(cluster: Cluster, pool: string | MachineConfigPool): Promise<void> {
  const labels = { [selectorLabel]: cluster.runId };
  await (typeof pool === 'string'
    ? requireCreateAdmitted(cluster, machineConfigPools, newPoolDraft(pool))
    : requirePatchAdmitted(cluster, machineConfigPools, pool, { metadata: { labels } }));
  await requireCreateAdmitted(cluster, kubeletConfigs, {
    metadata: { name: `reverify-dry-run-${cluster.runId}` },
    spec: { machineConfigPoolSelector: { matchLabels: labels }, kubeletConfig: {} },
  });
}
