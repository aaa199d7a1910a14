// What a check that did not pass leaves for its reader, before cleanup takes it away.
import pMap from 'p-map';
import { stringify } from 'yaml';
import { attach } from '../../scenario/findings.ts';
import { keepSecretsIn, keepSecretsInText } from '../../scenario/masking/learning.ts';
import { messageOf } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import { isSensitive } from '../change/undo-step.ts';
import { isVirtual } from '../change/virtual.ts';
import type { Cluster } from '../cluster.ts';
import type { Api } from '../connection/api.ts';
import { discoverKinds, glance } from '../discovery.ts';
import { clusterOperators, operatorHealth, type ClusterOperator } from '../health.ts';
import { internal } from '../internal.ts';
import { events, nameOf, pathOf, pods, resourceOf } from '../kinds.ts';
import type { Event, Kind, KubeObject, Name, Pod } from '../kinds.ts';
import { collectionUrl, tidy } from '../listing.ts';
import { describeEvent, withoutSecrets } from './evidence.ts';

/** docs/reports.md states them. */
const most = { namespaces: 3, objectsOfKind: 20, named: 20, events: 200, pods: 10, logLines: 200, logBytes: 65_536 };

/** The namespaces that the check has made, for as long as they are not cleaned up. */
export function namespacesOf(cluster: Cluster, check: string): string[] {
  return cluster[internal].ledger.steps
    .filter((step) => step.check === check && step.action === 'delete' && step.subject.plural === 'namespaces')
    .map(({ subject }) => subject.name);
}

export function keepSurroundingsAsEvidence(cluster: Cluster, check: string): void {
  const { api } = cluster[internal];
  const { evidence, objectsNamed } = here().scope;
  const own = (): string[] => namespacesOf(cluster, check);
  evidence.set('namespaces', async () => {
    for (const namespace of own().slice(0, most.namespaces))
      await Promise.all([attachLogs(api, namespace), attachEvents(api, namespace), attachObjects(api, namespace)]);
  });
  evidence.set('named objects', () =>
    attachNamed(
      api,
      [...objectsNamed.values()].filter(({ namespace }) => !own().includes(namespace ?? '')),
    ),
  );
  evidence.set('operators', () => attachUnwellOperators(api));
}

/** None where they may not be read, or the server does not answer at once. */
async function glanceAt<T extends KubeObject>(
  api: Api,
  kind: Kind<T>,
  namespace?: string,
  limit?: number,
): Promise<T[]> {
  const url = collectionUrl(kind, { namespace }, { limit: limit ? String(limit) : undefined });
  const list = await glance<{ items?: T[] | null }>(api, url, () => undefined);
  keepSecretsIn(list, kind.plural);
  return (list?.items ?? []).map((item) => tidy(kind, item));
}

function attachYaml(name: string, objects: object[]): void {
  if (objects.length === 0) return;
  attach(name, objects.map((object) => stringify(object, withoutSecrets)).join('---\n'), {
    mediaType: 'application/yaml',
  });
}

async function attachObjects(api: Api, namespace: string): Promise<void> {
  const { kinds } = await discoverKinds(api);
  const wanted = kinds.filter((kind) => kind.namespaced && kind.plural !== events.plural && !isVirtual(kind));
  const lists = await pMap(wanted, (kind) => glanceAt(api, kind, namespace, most.objectsOfKind), { concurrency: 8 });
  // OpenShift serves some objects under two groups.
  const objects = new Map(lists.flat().map((object) => [object.metadata.uid, object]));
  attachYaml(`Objects in namespace ${namespace}`, [...objects.values()]);
}

async function attachEvents(api: Api, namespace: string): Promise<void> {
  const lines = (await glanceAt<Event>(api, events, namespace)).map(describeEvent).sort().slice(-most.events);
  if (lines.length > 0) attach(`Events in namespace ${namespace}`, lines.join('\n'));
}

async function attachLogs(api: Api, namespace: string): Promise<void> {
  const isWell = ({ status }: Pod): number => Number(status?.containerStatuses?.every(({ ready }) => ready) ?? false);
  const chosen = (await glanceAt(api, pods, namespace)).toSorted((one, other) => isWell(one) - isWell(other));
  for (const { metadata, status } of chosen.slice(0, most.pods)) {
    const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
    for (const { name: container, state, restartCount } of containers) {
      for (const previous of [...(restartCount > 0 ? [true] : []), ...(state?.waiting ? [] : [false])]) {
        const extent = { container, previous, tailLines: most.logLines, limitBytes: most.logBytes };
        const query = new URLSearchParams(
          Object.entries(extent).map(([key, value]): [string, string] => [key, String(value)]),
        );
        const log = await api
          .once(`${pathOf(pods, metadata)}/log?${query.toString()}`)
          .catch((error: unknown) => `The log could not be read: ${messageOf(error)}`);
        keepSecretsInText(log);
        attach(`${previous ? 'Previous log' : 'Log'} of ${nameOf(metadata)}, container ${container}`, log || '(empty)');
      }
    }
  }
}

async function attachNamed(api: Api, named: (Omit<Kind, 'kind'> & Name)[]): Promise<void> {
  const read = async (target: Omit<Kind, 'kind'> & Name): Promise<KubeObject[]> => {
    const kind = { ...target, kind: '' };
    // An OAuth object's very name or fields may be a credential.
    if (isSensitive(kind) && resourceOf(kind).includes('oauth')) return [];
    const object = await glance<KubeObject>(api, pathOf(kind, target), () => undefined);
    keepSecretsIn(object, kind.plural);
    return object?.metadata ? [tidy({ ...kind, kind: object.kind }, object)] : [];
  };
  attachYaml(
    'Objects that the commands named',
    (await pMap(named.slice(-most.named), read, { concurrency: 4 })).flat(),
  );
}

async function attachUnwellOperators(api: Api): Promise<void> {
  const unwell = (await glanceAt<ClusterOperator>(api, clusterOperators)).filter((one) =>
    operatorHealth.problemOf(one, one),
  );
  attachYaml(
    'Conditions of the operators that are not well',
    unwell.map(({ metadata, status }) => ({ [metadata.name]: status?.conditions })),
  );
}
