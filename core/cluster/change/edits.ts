// What one write changed in an object, and how to take that back without touching what others have changed.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../settings/sources.ts';
import { enclosingItem, valueAt, withValueAt, type Json, type Path } from './json.ts';
import type { Edit } from './undo-step.ts';

/** The fields by which Kubernetes commonly tells the items of a list apart. */
const identities = [['name'], ['key', 'effect'], ['type'], ['mountPath'], ['containerPort'], ['port']];
const keptByServer = /^(status|metadata\.(resourceVersion|generation|managedFields))$/;

type Selector = Record<string, string | number>;

export function editsBetween(before: unknown, after: unknown, path: Path = []): Edit[] {
  const [was, is] = [(before ?? null) as Json, (after ?? null) as Json];
  const name = path.every((segment) => typeof segment === 'string') ? path.join('.') : '';
  if (isDeepStrictEqual(was, is) || keptByServer.test(name)) return [];
  if ((isRecord(was) && isRecord(is)) || /^metadata\.(labels|annotations)$/.test(name)) {
    const keys = Object.keys({ ...(was as object), ...(is as object) });
    return keys.flatMap((key) => editsBetween(valueAt(was, [key]), valueAt(is, [key]), [...path, key]));
  }
  return itemEdits(was, is, path) ?? [{ path, before: was, written: is }];
}

/** Undefined unless both are lists whose items can be told apart, and have kept their order. */
function itemEdits(before: Json, after: Json, path: Path): Edit[] | undefined {
  const [was, is] = [before ?? [], after ?? []];
  if (!Array.isArray(was) || !Array.isArray(is) || was.length + is.length === 0) return undefined;
  const keys = identities.find((candidate) => [was, is].every((list) => selectorsOf(list, candidate)));
  if (!keys) return undefined;
  const [had = [], has = []] = [was, is].map((list) => selectorsOf(list, keys));
  const [staying, stayed] = [had.filter((one) => valueAt(is, [one])), has.filter((one) => valueAt(was, [one]))];
  if (!isDeepStrictEqual(staying, stayed)) return undefined;

  const editOf = (one: Selector): Edit => ({
    path: [...path, one],
    before: valueAt(was, [one]),
    written: valueAt(is, [one]),
  });
  // Undone in this order, so that each removed item finds its old index.
  return [
    ...has.flatMap((one) => (stayed.includes(one) ? [] : [{ ...editOf(one), ...(!before && { listMade: true }) }])),
    ...had.flatMap((one, at) => (staying.includes(one) ? [] : [{ ...editOf(one), at }])),
    ...staying.flatMap((one) => editsBetween(valueAt(was, [one]), valueAt(is, [one]), [...path, one])),
  ];
}

function selectorsOf(list: Json[], keys: string[]): Selector[] | undefined {
  const rows = list.map((item) => keys.map((key) => [key, valueAt(item, [key])] as const));
  const areNamed = rows.flat().every(([, value]) => typeof value === 'string' || typeof value === 'number');
  const areDistinct = new Set(rows.map((row) => JSON.stringify(row))).size === rows.length;
  return areNamed && areDistinct ? rows.map((row) => Object.fromEntries(row) as Selector) : undefined;
}

/** The object without the edits, but for those whose field someone else has changed since. */
export function rewound<T>(object: T, edits: Edit[], onConflict: (edit: Edit, present: Json) => void): T {
  return edits.reduce((result, edit) => {
    const { path, before, written, earlier = [], at, listMade } = edit;
    const present = valueAt(result, path);
    if (isDeepStrictEqual(present, before)) return result;
    const item = enclosingItem(path);
    if (![written, ...earlier].some((value) => isDeepStrictEqual(present, value)) || valueAt(result, item) === null) {
      onConflict(edit, present);
      return result;
    }
    const [without, list] = [withValueAt(result, path, before, at), path.slice(0, -1)];
    return listMade && isDeepStrictEqual(valueAt(without, list), []) ? withValueAt(without, list, null) : without;
  }, object);
}

/** One list for two writes, if the second changed only what the first had written. Else undefined. */
export function followedBy(first: Edit[], second: Edit[]): Edit[] | undefined {
  const continues = (one: Edit, next: Edit): boolean =>
    isDeepStrictEqual(one.path, next.path) && isDeepStrictEqual(one.written, next.before);
  if (!second.every((next) => first.some((one) => continues(one, next)))) return undefined;
  return first.map((one) => {
    const next = second.find((candidate) => continues(one, candidate));
    return next ? { ...one, written: next.written, earlier: [...(one.earlier ?? []), one.written] } : one;
  });
}
