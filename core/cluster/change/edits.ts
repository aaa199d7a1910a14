// What one write changed in an object, and how to take that back without touching what others have changed.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../settings/sources.ts';
import { enclosingItem, includesAll, valueAt, withValueAt, type Json, type Path } from './json.ts';
import { objectionToEdits, type Edit } from './undo-step.ts';

/** The fields by which Kubernetes commonly tells the items of a list apart. */
const identities = [['name'], ['key', 'effect'], ['type'], ['mountPath'], ['containerPort'], ['port']];
const keptByServer = /^(status|metadata\.(resourceVersion|generation|managedFields))$/;

type Selector = Record<string, string | number>;

/** `made` counts the maps around `path` that did not exist before. */
export function editsBetween(before: unknown, after: unknown, path: Path = [], made = 0): Edit[] {
  const [was, is] = [(before ?? null) as Json, (after ?? null) as Json];
  const name = path.every((segment) => typeof segment === 'string') ? path.join('.') : '';
  if (isDeepStrictEqual(was, is) || keptByServer.test(name)) return [];
  // Field by field also in a new map, since others may add theirs to it.
  const isNewMap = was === null && isRecord(is) && Object.keys(is).length > 0;
  if (isNewMap || (isRecord(was) && isRecord(is)) || /^metadata\.(labels|annotations)$/.test(name)) {
    return Object.keys({ ...(was as object), ...(is as object) }).flatMap((key) =>
      editsBetween(valueAt(was, [key]), valueAt(is, [key]), [...path, key], isNewMap ? made + 1 : 0),
    );
  }
  return itemEdits(was, is, path, made) ?? [{ path, before: was, written: is, ...(made > 0 && { made }) }];
}

/** For an item that was added to a list. It leaves out the keys that the server adds, which may differ between writes. */
export function additionOf(item: Json, path: Path, before: object, after: object): Edit[] {
  const [had = [], has = []] = [before, after].map((object) => [valueAt(object, path) ?? []].flat());
  const added = has.findLast((one) => !had.some((other) => isDeepStrictEqual(other, one))) ?? has[had.length];
  if (added === undefined) return [];
  const sent = isRecord(item) && isRecord(added) ? Object.entries(added).filter(([key]) => key in item) : [];
  const written = sent.length > 0 ? Object.fromEntries(sent) : added;
  // Taking it out again could hit an item that it looks like, and an index may come to mean another item.
  if (had.some((other) => includesAll(other, written)) || path.some((segment) => typeof segment === 'number'))
    return editsBetween(before, after);
  const made = path.filter((_segment, depth) => valueAt(before, path.slice(0, depth + 1)) === null).length;
  return [{ path: [...path, [written]], before: null, written, ...(made > 0 && { made }) }];
}

/** Undefined unless both are lists whose items can be told apart, and have kept their order. */
function itemEdits(before: Json, after: Json, path: Path, made: number): Edit[] | undefined {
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
    ...has.flatMap((one) => (stayed.includes(one) ? [] : [{ ...editOf(one), ...(!before && { made: made + 1 }) }])),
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
    const { path, before, written, earlier = [], at, made = 0 } = edit;
    const present = valueAt(result, path);
    if (isDeepStrictEqual(present, before)) return withoutEmpty(result, path.slice(0, -1), made);
    // Controllers add their own keys to a new item, such as the time of a taint.
    const isOurs = before === null && typeof path.at(-1) === 'object' ? includesAll : isDeepStrictEqual;
    if (
      ![written, ...earlier].some((value) => isOurs(present, value)) ||
      valueAt(result, enclosingItem(path)) === null
    ) {
      onConflict(edit, present);
      return result;
    }
    return withoutEmpty(withValueAt(result, path, before, at), path.slice(0, -1), made);
  }, object);
}

function withoutEmpty<T>(object: T, path: Path, levels: number): T {
  const isEmpty = levels > 0 && path.length > 0 && Object.keys(valueAt(object, path) ?? {}).length === 0;
  return isEmpty ? withoutEmpty(withValueAt(object, path, null), path.slice(0, -1), levels - 1) : object;
}

/** One list for two writes, if the second changed only what the first had written. Else undefined. */
export function followedBy(first: Edit[], second: Edit[]): Edit[] | undefined {
  const continues = (one: Edit, next: Edit): boolean =>
    isDeepStrictEqual(one.path, next.path) &&
    [one.before, one.written, ...(one.earlier ?? [])].some((value) => isDeepStrictEqual(value, next.before));
  if (!second.every((next) => first.some((one) => continues(one, next)))) return undefined;
  return first.map((one) => {
    const next = second.find((candidate) => continues(one, candidate));
    return next ? rewritten(one, next) : one;
  });
}

/** The edits as they were foreseen, with what the server has really stored. */
export function withStored(foreseen: Edit[], stored: Edit[]): Edit[] {
  const sameAs = (edit: Edit, others: Edit[]): Edit | undefined =>
    others.find(({ path }) => isDeepStrictEqual(path, edit.path));
  return [
    ...foreseen.map((edit) => rewritten(edit, sameAs(edit, stored) ?? edit)),
    ...stored.filter((edit) => !sameAs(edit, foreseen) && !objectionToEdits([edit])),
  ];
}

/** The value that is being replaced stays listed, since the write may never happen. */
function rewritten(edit: Edit, { written }: Edit): Edit {
  if (isDeepStrictEqual(written, edit.written)) return edit;
  const earlier = (edit.earlier ?? []).filter((value) => !isDeepStrictEqual(value, written));
  return { ...edit, written, earlier: [...earlier, edit.written] };
}
