import { Api, ignoring } from '../../core/cluster/connection/api.ts';
import { resolveUntrustedKubeconfig } from '../../core/cluster/connection/kubeconfig.ts';
import {
  conditionOf,
  defineKind,
  isTrue,
  nameOf,
  pathOf,
  type KubeObject,
  type Name,
} from '../../core/cluster/kinds.ts';
import { listAll } from '../../core/cluster/listing.ts';
import { Inconclusive, listSome, NotApplicable } from '../../core/scenario/outcomes.ts';
import { clusterDeployments, type ClusterDeployment } from './kinds.ts';

type Secret = KubeObject & { data?: Record<string, string> };

export const secrets = defineKind<Secret>('v1', 'Secret');

/** A hub manages other people's clusters too, so this never guesses: it is the one named, or the one with the target's id. */
export async function findDeployment(
  hub: Api,
  wanted: { name?: string; clusterId?: string },
): Promise<ClusterDeployment> {
  const [name, namespace] = wanted.name?.split('/').reverse() ?? [];
  const listed = await listAll(hub, clusterDeployments, { namespace }).catch(ignoring(404));
  if (!listed) throw new NotApplicable(`Hive is not installed on ${hub.connection.cluster.server}.`);

  const matching = listed.items.filter(({ metadata, spec }) =>
    name ? metadata.name === name : wanted.clusterId && spec.clusterMetadata?.clusterID === wanted.clusterId,
  );
  if (matching.length === 1 && matching[0]) return matching[0];
  const candidates =
    listSome(
      (matching.length > 1 ? matching : listed.items).map(({ metadata }) => nameOf(metadata)),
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

/** Connects to the managed cluster with the admin kubeconfig that Hive keeps for it. */
export async function connectToManaged(hub: Api, { metadata, spec }: ClusterDeployment): Promise<Api> {
  const name = spec.clusterMetadata?.adminKubeconfigSecretRef?.name;
  if (!name) throw new Inconclusive(`ClusterDeployment ${nameOf(metadata)} names no admin kubeconfig.`);
  const secret: Name = { namespace: metadata.namespace, name };
  // `raw-kubeconfig` lacks the certificate authorities that Hive adds.
  const encoded = (await hub.json<Secret>({ method: 'GET', path: pathOf(secrets, secret) })).data?.kubeconfig;
  if (!encoded) throw new Inconclusive(`Secret ${nameOf(secret)} has no key "kubeconfig".`);
  return new Api(
    resolveUntrustedKubeconfig(Buffer.from(encoded, 'base64').toString(), `Secret ${nameOf(secret)}`),
    hub.deadlines,
  );
}
