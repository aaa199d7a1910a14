import { UsageError } from './outcomes.ts';

/** `bz-1779348`, `BZ1779348` and `1779348` are all `BZ-1779348`. */
export function canonicalBugId(written: string): string {
  const [, tracker = 'BZ', number] = /^(?:([A-Z]+)[-\s]?)?(\d+)$/.exec(written.trim().toUpperCase()) ?? [];
  if (!number) throw new UsageError(`"${written}" is not a bug id; write it like BZ-1779348 or OCPBUGS-14399.`);
  return `${tracker}-${number}`;
}

export function trackerLink(id: string): string | undefined {
  const [tracker, number] = id.split('-');
  if (tracker === 'BZ') return `https://bugzilla.redhat.com/show_bug.cgi?id=${number}`;
  return tracker === 'OCPBUGS' || tracker === 'HIVE' ? `https://issues.redhat.com/browse/${id}` : undefined;
}
