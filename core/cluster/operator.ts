import { messageOf } from '../scenario/outcomes.ts';
import { premise, type Premise } from '../scenario/premise.ts';
import { attach } from '../scenario/findings.ts';
import { here } from '../scenario/scope.ts';
import { ignoring, type Api } from './connection/api.ts';
import { isTrue, nameOf, pathOf, pods, type Pod } from './kinds.ts';
import { listAll } from './listing.ts';

const evidenceLines = 200;

/** Where an operator runs. Without a namespace its pods are looked for everywhere. */
export interface OperatorPods {
  namespace?: string;
  labels: string;
  container?: string;
  /** For an operator that serves other teams too: only the lines that mention this are kept. */
  about?: string;
}

export async function podsOf(api: Api, { namespace, labels }: OperatorPods): Promise<Pod[]> {
  return (await listAll(api, pods, { namespace, labels })).items;
}

export function logUrl({ metadata }: Pod, { container }: OperatorPods, extent: Record<string, string>): string {
  return `${pathOf(pods, metadata)}/log?${new URLSearchParams({ ...extent, ...(container && { container }) }).toString()}`;
}

export function linesAbout({ about = '' }: OperatorPods, log: string): string[] {
  return log.split('\n').filter((line) => line.includes(about));
}

/** Should the check fail or break, the tail of this operator's log is attached. */
export function keepLogAsEvidence(api: Api, operator: OperatorPods): void {
  here().scope.evidence.set(`log ${operator.namespace} ${operator.labels}`, async () => {
    const tailLines = String(operator.about ? 25 * evidenceLines : evidenceLines);
    for (const pod of (await podsOf(api, operator)).slice(0, 3)) {
      const log = await api
        .once(logUrl(pod, operator, { tailLines }))
        .then((text) => linesAbout(operator, text).slice(-evidenceLines).join('\n'))
        .catch((error: unknown) => `The log could not be read: ${messageOf(error)}`);
      attach(`Log of ${nameOf(pod.metadata)}`, log);
    }
  });
}

/** An operator that never showed a pod may run outside the cluster, or be hidden from us, and is taken to be up. */
export function assumeUp(api: Api, operator: OperatorPods): Premise {
  const atFirst = podsOf(api, operator).catch(() => []);
  const where = operator.namespace ? ` in ${operator.namespace}` : '';
  return premise(`the operator with the pods ${operator.labels}${where} is up`, async () => {
    const present = (await podsOf(api, operator).catch(ignoring(403))) ?? [];
    if (present.some((pod) => isTrue(pod, 'Ready') && !pod.metadata.deletionTimestamp)) return undefined;
    if (present[0]) return `Its pod ${nameOf(present[0].metadata)} is not Ready.`;
    const [former] = await atFirst;
    return former && `Its pod ${nameOf(former.metadata)} has gone, and there is no other.`;
  });
}
