// An ordinary user, by impersonation, so that no identity provider is needed.
import { Inconclusive } from '../scenario/outcomes.ts';
import { eventually } from '../scenario/repeat.ts';
import { here, type Scope } from '../scenario/scope.ts';
import type { Cluster } from './cluster.ts';
import { internal } from './internal.ts';
import { defineKind } from './kinds.ts';
import { ownNamespace, toUseNamespaces } from './namespaces.ts';
import { toDo } from './permissions.ts';

const rbac = 'rbac.authorization.k8s.io';
const roleBindings = defineKind(`${rbac}/v1`, 'RoleBinding');
const reviews = defineKind('authorization.k8s.io/v1', 'SubjectAccessReview');

export const toActAsUser = [
  ...toUseNamespaces,
  ...toDo(['create'], roleBindings),
  ...toDo(['bind'], defineKind(`${rbac}/v1`, 'ClusterRole'), { name: 'admin' }),
  ...toDo(['impersonate'], defineKind('v1', 'User')),
  ...toDo(['create'], reviews),
];

const made = new WeakMap<Scope, Promise<string>>();

/** The name of a user who administers the check's namespace and nothing else, as the owner of a project does. */
export function projectAdmin(cluster: Cluster): Promise<string> {
  const { scope } = here();
  const user = made.get(scope) ?? grantNamespace(cluster);
  made.set(scope, user);
  return user;
}

async function grantNamespace(cluster: Cluster): Promise<string> {
  await cluster.requirePermissions(toActAsUser);
  const namespace = await ownNamespace(cluster, 'restricted');
  const user = `${namespace}-admin`;
  await cluster.change.create(roleBindings, {
    metadata: { namespace, name: 'reverify-project-admin' },
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'admin' },
    subjects: [{ apiGroup: rbac, kind: 'User', name: user }],
  });
  // The authorizer learns of a binding through a cache, which no watch of ours can see.
  const spec = { user, resourceAttributes: { namespace, verb: 'create', resource: 'pods' } };
  const body = { apiVersion: reviews.apiVersion, kind: reviews.kind, spec };
  return eventually(async () => {
    const path = `/apis/${reviews.apiVersion}/${reviews.plural}`;
    const { status } = await cluster[internal].api.json<{ status: { allowed: boolean } }>({
      method: 'POST',
      path,
      body,
    });
    if (!status.allowed) throw new Inconclusive(`The role admin does not let ${user} create pods yet.`);
    return user;
  });
}
