import pMap from 'p-map';
import { stringify } from 'yaml';
import { attach } from '../../scenario/findings.ts';
import { messageOf } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import type { Api } from '../connection/api.ts';
import { events, nameOf, pathOf, pods, resourceOf, type Event, type KubeObject } from '../kinds.ts';
import { listAll } from '../listing.ts';
import type { Watched } from './wait.ts';

const objectsPerView = 10;
const logLines = 200;

/** Where an operator runs. Without a namespace its pods are looked for everywhere. */
export interface OperatorPods {
  namespace?: string;
  labels: string;
  container?: string;
  /** For an operator that serves other teams too: only the lines that mention this are kept. */
  about?: string;
}

/** Should the check fail or break, the view's objects as last seen and their events are attached. */
export function keepAsEvidence(view: Watched): void {
  here().scope.evidence.set(`${view.api.connection.cluster.server} ${view.command}`, async (reason) => {
    const named = (object: KubeObject): number => Number(reason.includes(object.metadata.name));
    const objects = view.items.toSorted((one, other) => named(other) - named(one)).slice(0, objectsPerView);
    const title = [resourceOf(view.kind), view.query.name ?? view.query.labels].filter(Boolean).join(' ');
    const header = `# ${view.command}\n# ${objects.length} of ${view.items.length} objects\n`;
    attach(title, header + objects.map((object) => stringify(object, withoutSecrets)).join('---\n'), {
      mediaType: 'application/yaml',
    });

    const eventsOf = async ({ kind, metadata: { name, namespace } }: KubeObject): Promise<Event[]> =>
      (
        await listAll(view.api, events, {
          namespace,
          fields: `involvedObject.kind=${kind},involvedObject.name=${name}`,
        })
      ).items;
    const lines = (await pMap(objects, eventsOf, { concurrency: 4 })).flat().map(describeEvent).sort();
    if (lines.length > 0) attach(`Events of ${title}`, lines.join('\n'));
  });
}

/** Should the check fail or break, the tail of this operator's log is attached. */
export function keepLogAsEvidence(api: Api, { container, about, ...query }: OperatorPods): void {
  here().scope.evidence.set(`log ${query.namespace} ${query.labels}`, async () => {
    const parameters = new URLSearchParams({
      tailLines: String(about ? 25 * logLines : logLines),
      ...(container && { container }),
    }).toString();
    for (const { metadata } of (await listAll(api, pods, query)).items.slice(0, 3)) {
      const log = await api
        .once(`${pathOf(pods, metadata)}/log?${parameters}`)
        .then((text) =>
          text
            .split('\n')
            .filter((line) => line.includes(about ?? ''))
            .slice(-logLines)
            .join('\n'),
        )
        .catch((error: unknown) => `The log could not be read: ${messageOf(error)}`);
      attach(`Log of ${nameOf(metadata)}`, log);
    }
  });
}

function describeEvent({ lastTimestamp, eventTime, type, reason, involvedObject, message }: Event): string {
  return `${lastTimestamp ?? eventTime} ${type} ${reason} ${involvedObject.name}: ${message}`;
}

/** Drops the places where ordinary objects carry credentials: environments, Ignition files, copies of manifests. */
function withoutSecrets(key: unknown, value: unknown): unknown {
  return /^(env|data|stringData|contents|.*last-applied-configuration)$/.test(String(key)) ? '[left out]' : value;
}
