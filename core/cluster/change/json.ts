// Reading and replacing a part of an object.
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { isRecord } from '../../settings/sources.ts';

export type Json = z.output<ReturnType<typeof z.json>>;

/** Keys of maps. In a list, an index, or fields that the item has, such as `{ name: 'main' }`, or `[the item itself]`. */
export type Path = (string | number | Record<string, string | number> | [Json])[];

export function describePath(path: Path): string {
  const spell = (segment: Path[number]): string => {
    if (typeof segment !== 'object') return typeof segment === 'string' ? `.${segment}` : `[${segment}]`;
    const pairs = Object.entries(Array.isArray(segment) ? {} : segment).map((pair) => pair.join('='));
    return pairs.length > 0 ? `[${pairs.join()}]` : '';
  };
  return path.map(spell).join('').replace(/^\./, '');
}

/** As a JSON patch names the field in this object. */
export function pointerTo(object: unknown, path: Path): string {
  const spell = (segment: Path[number], depth: number): string => {
    const outer = valueAt(object, path.slice(0, depth));
    if (typeof segment === 'string' && !Array.isArray(outer))
      return segment.replaceAll('~', '~0').replaceAll('/', '~1');
    const index = indexIn(Array.isArray(outer) ? outer : [], segment);
    return index < 0 ? '-' : String(index);
  };
  return `/${path.map(spell).join('/')}`;
}

/** The innermost item of a list that the field lies in. Empty where there is none. */
export function enclosingItem(path: Path): Path {
  return path.slice(0, path.slice(0, -1).findLastIndex((segment) => typeof segment !== 'string') + 1);
}

/** -1 where there is no such item. */
function indexIn(list: unknown[], segment: Path[number]): number {
  if (typeof segment === 'object')
    return list.findIndex((item) => includesAll(item as Json, Array.isArray(segment) ? segment[0] : segment));
  return /^\d+$/.test(String(segment)) && Number(segment) < list.length ? Number(segment) : -1;
}

function childOf(outer: unknown, segment: Path[number]): unknown {
  if (Array.isArray(outer)) return outer[indexIn(outer, segment)];
  return isRecord(outer) && typeof segment === 'string' && Object.hasOwn(outer, segment) ? outer[segment] : undefined;
}

/** Null where the field is absent. */
export function valueAt(object: unknown, path: Path): Json {
  return (path.reduce(childOf, object) ?? null) as Json;
}

/** A copy with the field replaced. Null removes it. A new item of a list goes to the index `at`, or else last. */
export function withValueAt<T>(object: T, path: Path, value: Json, at = Infinity): T {
  const [segment, ...deeper] = path;
  if (segment === undefined) return value as T;
  const child = childOf(object, segment);
  if (child === undefined && value === null) return object;
  const inner = withValueAt(child ?? (isRecord(segment) ? segment : null), deeper, value, at);
  if (typeof segment === 'string' && !Array.isArray(object)) {
    const { [segment]: replaced, ...others }: Record<string, unknown> = isRecord(object) ? object : {};
    return (inner === null ? others : { ...object, [segment]: inner }) as T;
  }
  const list: unknown[] = Array.isArray(object) ? object : [];
  const index = indexIn(list, segment);
  const items = inner === null ? [] : [inner];
  return (index < 0 ? list.toSpliced(at, 0, ...items) : list.toSpliced(index, 1, ...items)) as T;
}

/** Whether `actual` has all that `wanted` has. Servers add defaults to what is written. */
export function includesAll(actual: Json | undefined, wanted: Json): boolean {
  if (Array.isArray(actual) && Array.isArray(wanted))
    return actual.length === wanted.length && wanted.every((item, index) => includesAll(actual[index], item));
  if (isRecord(actual) && isRecord(wanted))
    return Object.entries(wanted).every(([key, value]) => includesAll(actual[key], value));
  return actual === wanted;
}

/** The merge patch that turns the field's present value into the new one. */
export function mergePatch(path: string[], present: Json, value: Json): Record<string, Json> {
  const replacing = (from: Json | undefined, to: Json): Json => {
    if (!isRecord(from) || !isRecord(to)) return to;
    return Object.fromEntries(
      Object.keys({ ...from, ...to }).map((key) => [key, replacing(from[key], to[key] ?? null)]),
    );
  };
  return path.reduceRight((inner, key) => ({ [key]: inner }), replacing(present, value)) as Record<string, Json>;
}

/** The smallest merge patch that turns one object into the other. */
export function patchBetween(from: unknown, to: unknown): Json {
  if (!isRecord(from) || !isRecord(to)) return (to ?? null) as Json;
  const changed = Object.keys({ ...from, ...to }).filter((key) => !isDeepStrictEqual(from[key], to[key]));
  return Object.fromEntries(changed.map((key) => [key, patchBetween(from[key], to[key])]));
}
