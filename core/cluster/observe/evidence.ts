import pMap from 'p-map';
import { stringify } from 'yaml';
import { attach } from '../../scenario/findings.ts';
import { here } from '../../scenario/scope.ts';
import { internal } from '../internal.ts';
import { events, resourceOf, type Event, type KubeObject } from '../kinds.ts';
import { listAll } from '../listing.ts';
import type { Watched } from './wait.ts';

const objectsPerView = 10;

/** Should the check fail or break, the view's objects as last seen and their events are attached. */
export function keepAsEvidence(view: Watched): void {
  here().scope.evidence.set(`${view[internal].api.connection.cluster.server} ${view.command}`, async (reason) => {
    const named = (object: KubeObject): number => Number(reason.includes(object.metadata.name));
    const objects = view.items.toSorted((one, other) => named(other) - named(one)).slice(0, objectsPerView);
    const title = [resourceOf(view.kind), view.query.name ?? view.query.labels].filter(Boolean).join(' ');
    const header = `# ${view.command}\n# ${objects.length} of ${view.items.length} objects\n`;
    attach(title, header + objects.map((object) => stringify(object, withoutSecrets)).join('---\n'), {
      mediaType: 'application/yaml',
    });

    const eventsOf = async ({ kind, metadata: { name, namespace } }: KubeObject): Promise<Event[]> =>
      (
        await listAll(view[internal].api, events, {
          namespace,
          fields: `involvedObject.kind=${kind},involvedObject.name=${name}`,
        })
      ).items;
    const lines = (await pMap(objects, eventsOf, { concurrency: 4 })).flat().map(describeEvent).sort();
    if (lines.length > 0) attach(`Events of ${title}`, lines.join('\n'));
  });
}

export function describeEvent({ lastTimestamp, eventTime, type, reason, involvedObject, message }: Event): string {
  return `${lastTimestamp ?? eventTime} ${type} ${reason} ${involvedObject.name}: ${message}`;
}

/** Drops the places where ordinary objects carry credentials: environments, Ignition files, copies of manifests. */
export function withoutSecrets(key: unknown, value: unknown): unknown {
  return /^(env|data|stringData|contents|.*last-applied-configuration)$/.test(String(key)) ? '[left out]' : value;
}
