import {
  conditionOf,
  defineKind,
  Inconclusive,
  isTrue,
  NotApplicable,
  type Cluster,
  type KubeObject,
  type Name,
} from 'reverify';
import { ignoring, listSome, nameOf, type KubeconfigText } from 'reverify/domain';
import { clusterDeployments, type ClusterDeployment } from './kinds.ts';

type Secret = KubeObject & { data?: Record<string, string> };

export const secrets = defineKind<Secret>('v1', 'Secret');

/** A hub manages other people's clusters too, so this never guesses: it is the one named, or the one with the target's id. */
export async function findDeployment(
  hub: Cluster,
  wanted: { name?: string; clusterId?: string },
): Promise<ClusterDeployment> {
  const [name, namespace] = wanted.name?.split('/').reverse() ?? [];
  const listed = await hub.list(clusterDeployments, { namespace }).catch(ignoring(404));
  if (!listed) throw new NotApplicable(`Hive is not installed on ${hub.identity.server}.`);

  const matching = listed.filter(({ metadata, spec }) =>
    name ? metadata.name === name : wanted.clusterId && spec.clusterMetadata?.clusterID === wanted.clusterId,
  );
  if (matching.length === 1 && matching[0]) return matching[0];
  const candidates =
    listSome(
      (matching.length > 1 ? matching : listed).map(({ metadata }) => nameOf(metadata)),
      20,
    ) || 'none';
  const problem =
    matching.length > 1
      ? 'Several ClusterDeployments match'
      : name
        ? `The hub has no ClusterDeployment ${wanted.name}`
        : "No ClusterDeployment is named, and none has the target's cluster id";
  throw new NotApplicable(`${problem}. Name one in the setting hive.clusterDeployment. Candidates: ${candidates}.`);
}

/** Why Hive would silently leave this cluster's MachinePools alone. Each of these looks just like a bug. */
export function whyUnmanaged(deployment: ClusterDeployment): string | undefined {
  const { metadata, spec, status } = deployment;
  const annotation = (key: string): string | undefined => metadata.annotations?.[`hive.openshift.io/${key}`];
  const switchedOn = ['syncset-pause', 'reconcile-pause', 'fake-cluster'].find((key) =>
    /^(1|t|T|true|True|TRUE)$/.test(annotation(key) ?? ''),
  );
  const unreachable = conditionOf(deployment, 'Unreachable');
  const reasons: [boolean, string][] = [
    [!!metadata.deletionTimestamp, 'is being deleted'],
    [!spec.installed || !spec.clusterMetadata, 'is not installed'],
    [spec.powerState === 'Hibernating' || isTrue(deployment, 'Hibernating'), 'is hibernating'],
    [
      !!status?.powerState && !['Running', 'Unknown'].includes(status.powerState),
      `is not running but ${status?.powerState}`,
    ],
    [!!switchedOn, `is paused by the annotation hive.openshift.io/${switchedOn}`],
    [annotation('relocate') !== undefined, 'is being relocated'],
    [
      unreachable?.status !== 'False',
      `is unreachable for Hive: ${unreachable?.message || `its Unreachable condition is ${unreachable?.status ?? 'absent'}`}`,
    ],
  ];
  const reason = reasons.find(([holds]) => holds)?.[1];
  return reason && `ClusterDeployment ${nameOf(metadata)} ${reason}.`;
}

/** The admin kubeconfig that Hive keeps for the managed cluster. */
export async function kubeconfigOf(hub: Cluster, { metadata, spec }: ClusterDeployment): Promise<KubeconfigText> {
  const name = spec.clusterMetadata?.adminKubeconfigSecretRef?.name;
  if (!name) throw new Inconclusive(`ClusterDeployment ${nameOf(metadata)} names no admin kubeconfig.`);
  const secret: Name = { namespace: metadata.namespace, name };
  // `raw-kubeconfig` lacks the certificate authorities that Hive adds.
  const encoded = (await hub.get(secrets, secret)).data?.kubeconfig;
  if (!encoded) throw new Inconclusive(`Secret ${nameOf(secret)} has no key "kubeconfig".`);
  return { text: Buffer.from(encoded, 'base64').toString(), origin: `Secret ${nameOf(secret)}` };
}
