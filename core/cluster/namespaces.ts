import { here, type Scope } from '../scenario/scope.ts';
import type { Cluster } from './cluster.ts';
import { isOlderThan } from './identity.ts';
import { namespaces, serviceAccounts } from './kinds.ts';
import { done, pending } from './observe/wait.ts';
import { toCreate, toRead } from './permissions.ts';

type Level = 'privileged' | 'restricted';

export const toUseNamespaces = [...toCreate(namespaces), ...toRead(serviceAccounts)];

interface Own {
  name: string;
  made?: Promise<string>;
}

const owned = new WeakMap<Scope, Map<string, Own>>();

function ownOf(cluster: Cluster, level: Level): Own {
  const { scope } = here();
  const ofScope = owned.get(scope) ?? new Map<string, Own>();
  const key = `${cluster.identity.server} ${level}`;
  const own = ofScope.get(key) ?? { name: cluster.uniqueName(level === 'privileged' ? 'reverify-debug' : 'reverify') };
  owned.set(scope, ofScope.set(key, own));
  return own;
}

/** The name that `ownNamespace` has or will have. Nothing is made. */
export function ownNamespaceName(cluster: Cluster, level: Level): string {
  return ownOf(cluster, level).name;
}

/** The check's own namespace at this Pod Security level, made on first use. */
export function ownNamespace(cluster: Cluster, level: Level): Promise<string> {
  const own = ownOf(cluster, level);
  return (own.made ??= createNamespace(cluster, own.name, level));
}

async function createNamespace(cluster: Cluster, name: string, level: Level): Promise<string> {
  // `restricted` demands a seccomp profile, which the restricted SCC refuses before 4.11. No pod could satisfy both.
  const enforced: string = level === 'restricted' && isOlderThan(cluster.identity, '4.11') ? 'baseline' : level;
  const labels = Object.fromEntries(
    ['enforce', 'audit', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, enforced]),
  );
  // OpenShift would otherwise lower the level to what the namespace's service accounts may use.
  if (level === 'privileged') labels['security.openshift.io/scc.podSecurityLabelSync'] = 'false';
  // An empty selector overrides the cluster's default one, which may keep pods off the node under test.
  await cluster.change.create(namespaces, {
    metadata: { name, labels, annotations: { 'openshift.io/node-selector': '' } },
  });

  await cluster.waitForObject(
    serviceAccounts,
    { namespace: name, name: 'default' },
    {
      who: `namespace ${name}`,
      to: 'get its default ServiceAccount',
      deadline: 'controller',
      blame: 'cluster',
      until: (account) => (account ? done() : pending('not there yet')),
    },
  );
  return name;
}

/** Returns a function that says, also after the check has ended, whether the check has made this namespace. */
export function ownNamespaceUse(cluster: Cluster, level: Level): () => boolean {
  const own = ownOf(cluster, level);
  return () => own.made !== undefined;
}
