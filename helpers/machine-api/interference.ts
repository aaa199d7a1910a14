import { describePath, includesAll, valueAt, type Json, type Path } from '../cluster/change/json.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, type Kind, type KubeObject } from '../cluster/kinds.ts';
import { whoWrote } from '../cluster/premises.ts';
import { show } from '../scenario/expectations.ts';
import { Inconclusive } from '../scenario/outcomes.ts';

/** Ends a wait at once. Its condition cannot read the cluster, so `namingCulprit` adds who it was. */
export class Interference extends Inconclusive {
  constructor(
    readonly deed: string,
    readonly culprit: () => Promise<string>,
  ) {
    super(`Someone else ${deed}`);
  }
}

export async function namingCulprit<T>(wait: Promise<T>): Promise<T> {
  try {
    return await wait;
  } catch (error) {
    if (!(error instanceof Interference)) throw error;
    throw new Inconclusive(`Someone else${await error.culprit().catch(() => '')} ${error.deed}`);
  }
}

/** Keys that the server has added to a map do not count. */
export function requireField(cluster: Cluster, kind: Kind, object: KubeObject, path: Path, sent: Json): void {
  const actual = valueAt(object, path);
  if (includesAll(actual, sent)) return;
  const [from, to] = [sent, actual].map((value) => show(value ?? undefined));
  throw new Interference(
    `changed ${describePath(path)} of ${kind.kind} ${nameOf(object.metadata)} from ${from} to ${to}. Is a GitOps tool, an autoscaler or an admission webhook at work on it?`,
    () => whoWrote(cluster, kind, object.metadata, path),
  );
}
