// What a domain may do past the gate. It answers for each of these itself.
import type { Cluster } from '../cluster.ts';
import { runOc, type OcResult } from '../connection/oc.ts';
import { internal } from '../internal.ts';
import type { Kind, KubeObject } from '../kinds.ts';
import { deleteObject, subjectOf } from './object-writes.ts';

/** For a command that writes only in a namespace of the check. Nothing of it is recorded. */
export async function ocWithoutGate(cluster: Cluster, args: string[], giveUp: AbortSignal): Promise<OcResult> {
  if (cluster[internal].ledger.isHeld) await cluster[internal].ledger.update();
  return runOc(cluster[internal].api.connection, args, giveUp);
}

/** For a wait in cleanup: deletes what a controller has made for one of the run's objects. */
export function deleteLeftover(cluster: Cluster, kind: Kind, object: KubeObject): Promise<void> {
  return deleteObject(cluster[internal].api, subjectOf(kind, object.metadata), object);
}

/** For a wait in cleanup: names what the run has caused and cannot remove. The run is then not restored. */
export function noteLeftBehind(cluster: Cluster, sentence: string): void {
  const { ledger } = cluster[internal];
  if (!ledger.leftBehind.includes(sentence)) ledger.leftBehind.push(sentence);
}
