import { withoutReads } from '../scenario/findings.ts';
import { messageOf } from '../scenario/outcomes.ts';
import { premise } from '../scenario/premise.ts';
import { here, type Scope } from '../scenario/scope.ts';
import type { Cluster } from './cluster.ts';
import { ignoring } from './connection/api.ts';
import { isOlderThan } from './identity.ts';
import { defineKind, events, namespaces, serviceAccounts, type KubeObject } from './kinds.ts';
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

interface RegistryConfig extends KubeObject {
  spec?: { managementState?: string };
}

const registryConfigs = defineKind<RegistryConfig>('imageregistry.operator.openshift.io/v1', 'Config');
const podSecurityRefusal = 'violates PodSecurity';

export const securityContextConstraints = defineKind(
  'security.openshift.io/v1',
  'SecurityContextConstraints',
  'securitycontextconstraints',
);

async function createNamespace(cluster: Cluster, name: string, level: Level): Promise<string> {
  const [labels, registry] = await Promise.all([
    podSecurityLabels(cluster, level),
    withoutReads(() => cluster.find(registryConfigs, { name: 'cluster' })).catch(ignoring(403, 404)),
  ]);
  // An empty selector overrides the cluster's default one, which may keep pods off the node under test.
  await cluster.change.create(namespaces, {
    metadata: { name, labels, annotations: { 'openshift.io/node-selector': '' } },
  });
  if (labels && level === 'restricted') assumeNoPodRefused(cluster, name);

  // A pod copies the pull secrets once, and another controller adds that of the internal registry later.
  const needsPullSecret = registry?.spec?.managementState === 'Managed';
  await cluster.waitForObject(
    serviceAccounts,
    { namespace: name, name: 'default' },
    {
      who: `namespace ${name}`,
      to: 'get its default ServiceAccount',
      deadline: 'controller',
      blame: 'cluster',
      until: (account) => {
        if (!account) return pending('not there yet');
        return needsPullSecret && !account.imagePullSecrets?.length ? pending('it has no pull secret yet') : done();
      },
    },
  );
  return name;
}

/** Returns a function that says, also after the check has ended, whether the check has made this namespace. */
export function ownNamespaceUse(cluster: Cluster, level: Level): () => boolean {
  const own = ownOf(cluster, level);
  return () => own.made !== undefined;
}

/** Where SCCs confine the pods, an ordinary namespace is as a user's project: Pod Security is left to the cluster. */
async function podSecurityLabels(cluster: Cluster, level: Level): Promise<Record<string, string> | undefined> {
  if (level === 'restricted' && (await cluster.serves(securityContextConstraints))) return undefined;
  // `restricted` demands a seccomp profile, which pods that are written for a release before 4.11 cannot have.
  const enforced: string = level === 'restricted' && isOlderThan(cluster.identity, '4.11') ? 'baseline' : level;
  const labels = Object.fromEntries(
    ['enforce', 'audit', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, enforced]),
  );
  // OpenShift would otherwise lower the level to what the namespace's service accounts may use.
  return level === 'privileged' ? { ...labels, 'security.openshift.io/scc.podSecurityLabelSync': 'false' } : labels;
}

/** The refusal has reached either the check itself, or a controller, which tells of it in an event. */
function assumeNoPodRefused(cluster: Cluster, namespace: string): void {
  const { findings, failures } = here().scope;
  premise("reverify's own Pod Security label has refused no pod", async () => {
    const told = (await cluster.list(events, { namespace }).catch(ignoring(403, 404))) ?? [];
    const seen = JSON.stringify([told, findings, failures.map(({ error }) => messageOf(error))]);
    return seen.includes(podSecurityRefusal)
      ? `It has: on a cluster without SCCs, namespace ${namespace} enforces a Pod Security level.`
      : undefined;
  });
}
