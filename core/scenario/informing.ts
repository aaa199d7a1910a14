// Which results the entries of the setting `informing` keep from blocking.
import type { Attempt, CheckResult, InformingBug } from './result.ts';

export function isTroubled({ status }: Pick<Attempt, 'status'>): boolean {
  return status === 'failed' || status === 'broken';
}

export function isAbout(entry: InformingBug, { bug, title }: Attempt): boolean {
  return entry.bug === bug && (entry.check ?? title) === title;
}

export function isForWholeBug({ check, match }: InformingBug): boolean {
  return check === undefined && match === undefined;
}

export function nameOfEntry({ bug, check }: InformingBug): string {
  return check === undefined ? bug : `${bug} "${check}"`;
}

function entryCovering(entries: InformingBug[], result: Attempt): InformingBug | undefined {
  const fits = ({ match }: InformingBug): boolean =>
    match === undefined || (isTroubled(result) && new RegExp(match).test(result.reason));
  return entries.find((entry) => isAbout(entry, result) && fits(entry));
}

/** The check, or those of its attempts, that no entry covers. A known failure must not hide a new one beside it. */
export function blockingPartsOf(entries: InformingBug[], check: CheckResult): Attempt[] {
  const counts = (attempt: Attempt): boolean =>
    attempt.status === 'failed' || (attempt.status === 'broken' && attempt.round !== undefined);
  const parts = [check, ...(isTroubled(check) ? (check.attempts ?? []).filter(counts) : [])];
  return parts.filter((part) => !entryCovering(entries, part));
}

/** The entry that keeps this check from counting, if there is one. */
export function entryFor(entries: InformingBug[], check: CheckResult): InformingBug | undefined {
  return blockingPartsOf(entries, check).length === 0 ? entryCovering(entries, check) : undefined;
}
