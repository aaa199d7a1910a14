// A ConfigMap holds 1 MiB. Were the steps to fill it, cleanup could not even take the lock.
import { Inconclusive } from '../../scenario/outcomes.ts';
import { nameOf, type Name } from '../kinds.ts';
import type { UndoStep } from './undo-step.ts';

const KiB = 1024;

/** In bytes. What is left even after a write is for the holder, whoever that becomes, and the hub. */
export const room = { beforeWrite: 960 * KiB, afterWrite: 1016 * KiB };

export class LedgerFull extends Inconclusive {
  constructor(
    readonly objection: string,
    place: Name,
  ) {
    super(`Cannot record a change in ${nameOf(place)}: ${objection}.`);
  }
}

/** Steps are replaced and never edited, so each is measured once. */
const sizes = new WeakMap<UndoStep, number>();

/** As it is indented in the ledger, and a few bytes more. */
function bytesOf(step: UndoStep): number {
  const bytes = sizes.get(step) ?? Buffer.byteLength(JSON.stringify([[step]], undefined, 1));
  sizes.set(step, bytes);
  return bytes;
}

/** What does not make the steps larger always has room. */
export function requireRoom(before: UndoStep[], after: UndoStep[], roomBytes: number, place: Name): void {
  if (after === before) return;
  const [had = 0, has = 0] = [before, after].map((steps) => steps.reduce((total, step) => total + bytesOf(step), 0));
  if (has <= Math.max(had, roomBytes)) return;
  const [needed, taken] = [has - had, had].map((bytes) => Math.ceil(bytes / KiB));
  throw new LedgerFull(
    `the ledger has no room for its undo, which needs ${needed} KiB where ${taken} of ${roomBytes / KiB} KiB are taken. Writes in the check's own namespace need none`,
    place,
  );
}
