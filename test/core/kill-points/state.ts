import { apiFrom } from '../../../lab/control-plane/kubeconfig.ts';
import { snapshot, type Lab, type Snapshot } from '../../../lab/index.ts';

/** What a case may write, and the lab's snapshot does not cover. */
const moreKinds = {
  v1: ['Secret', 'ServiceAccount'],
  'apps/v1': ['Deployment'],
  'rbac.authorization.k8s.io/v1': ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
  'admissionregistration.k8s.io/v1': ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'],
  'apiextensions.k8s.io/v1': ['CustomResourceDefinition'],
};

export async function stateOf(lab: Lab): Promise<Snapshot> {
  const state = await snapshot(lab);
  using api = apiFrom(lab.kubeconfig);
  for (const [apiVersion, kinds] of Object.entries(moreKinds))
    for (const kind of kinds)
      for (const { metadata, ...content } of await api.list<any>({ apiVersion, kind })) {
        const name = [metadata.namespace, metadata.name].filter(Boolean).join('/');
        state[`target ${kind} ${name}`] = { ...content, labels: metadata.labels, status: undefined };
      }
  return state;
}
