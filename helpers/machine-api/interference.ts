import { Inconclusive, type Cluster, type Kind, type KubeObject, type Path } from 'reverify';
import { describePath, driftOf, nameOf, whoWrote, type Json } from 'reverify/domain';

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

/** What `fieldPremise` looks at after a failure, for a wait that has the object in view. */
export function requireField(cluster: Cluster, kind: Kind, object: KubeObject, path: Path, sent: Json): void {
  const drift = driftOf(object, path, sent);
  if (!drift) return;
  throw new Interference(
    `changed ${describePath(path)} of ${kind.kind} ${nameOf(object.metadata)} ${drift}. Is a GitOps tool, an autoscaler or an admission webhook at work on it?`,
    () => whoWrote(cluster, kind, object.metadata, path),
  );
}
