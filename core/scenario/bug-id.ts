import { UsageError } from './outcomes.ts';

/** `bz-1779348`, `BZ1779348` and `1779348` are all `BZ-1779348`. A tracker's name may hold digits, as K8S does. */
export function canonicalBugId(written: string): string {
  const [, tracker = 'BZ', number] =
    /^(?:([A-Z]+|K8S|[A-Z][A-Z\d]+(?=-))[-\s]?)?(\d+)$/.exec(written.trim().toUpperCase()) ?? [];
  if (!number)
    throw new UsageError(`"${written}" is not a bug id; write it like BZ-1779348, OCPBUGS-14399 or K8S-83906.`);
  return `${tracker}-${number}`;
}

export function trackerLink(id: string): string | undefined {
  const [tracker, number] = id.split('-');
  if (tracker === 'BZ') return `https://bugzilla.redhat.com/show_bug.cgi?id=${number}`;
  if (tracker === 'K8S') return `https://github.com/kubernetes/kubernetes/pull/${number}`;
  return tracker === 'OCPBUGS' || tracker === 'HIVE' ? `https://redhat.atlassian.net/browse/${id}` : undefined;
}
