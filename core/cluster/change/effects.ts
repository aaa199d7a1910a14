// What the domains know about writes to their kinds. A spec never has to.
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../cluster.ts';
import { allDomains } from '../domains.ts';
import { resourceOf, type Kind, type KubeObject } from '../kinds.ts';
import { valueAt, type Path } from './json.ts';
import type { Settle, Subject } from './undo-step.ts';

/** A write that is about to be sent. A creation has no `before`, and a deletion or eviction no `after`. */
export interface Write<T extends KubeObject = KubeObject> {
  subject: Subject;
  before?: T;
  after?: T;
  /** The run has made the object or its namespace, or is making it. Cleanup then deletes it, and otherwise edits it back. */
  ours: boolean;
  /** It lies in a namespace that the check has made. */
  inside: boolean;
  /** For a deletion: what the object owns stays. */
  orphans?: boolean;
  /** The object stays as it is, and something is run in it, as by `oc exec`. */
  command?: boolean;
}

/** Whether the write changes this field. An object that is not there has none. */
export function changes({ before, after }: Write, ...path: Path): boolean {
  return !isDeepStrictEqual(valueAt(before, path), valueAt(after, path));
}

/** What a domain knows of a write. The gravest that any domain says holds, and with no word it is disruptive. */
export interface Effect {
  /** It reaches only what the run has made. */
  contained?: boolean;
  /** Completes "This check ...", as in `reboots the nodes of pool worker`. */
  disturbs?: string;
  /** The same, for a write that cannot be taken back or that destroys someone's data. */
  permanent?: string;
  /** Whether cleanup undoes a permanent write all the same. By default it undoes only a creation. */
  undo?: boolean;
  /** For a deletion: a controller replaces the object, so deleting someone's is not permanent. */
  replaced?: boolean;
  /** For an edit: a controller will set the field by itself, so cleanup must not put the former value back. */
  transient?: boolean;
  /** For a deletion in cleanup: what a controller has made for the object, and would leave behind. */
  dependents?: { kind: Kind; object: KubeObject }[];
  /** It may do what no undo covers, so the check is never started a second time. */
  unrepeatable?: boolean;
  /** The field cannot go straight back to an earlier value, so each edit is undone and waited for by itself. */
  stepwise?: boolean;
  /** What to wait for. Of several waits with one name on a step, the first stays. */
  settles?: Settle[];
}

export interface EffectRule<T extends KubeObject = KubeObject> {
  /** It hears of writes to every version of this kind. Without one, it hears of all but ordinary writes, after the others. */
  kind?: Kind<T>;
  /** It only reads. A rule without a kind is told what has been `said` so far. */
  assess(
    this: void,
    write: Write<T>,
    cluster: Cluster,
    said: Effect[],
  ): Effect | undefined | Promise<Effect | undefined>;
}

/** The same as writing the rule out, but the write has the type of the kind's objects. */
export function effectsOn<T extends KubeObject>(kind: Kind<T>, assess: EffectRule<T>['assess']): EffectRule<T> {
  return { kind, assess };
}

export function isContained(effects: Effect[]): boolean {
  return (
    effects.some(({ contained }) => contained) && !effects.some(({ disturbs, permanent }) => disturbs || permanent)
  );
}

const allRules = (): EffectRule[] => allDomains().flatMap(({ effects = [] }) => effects);

export function kindsWithEffects(): Kind[] {
  return allRules().flatMap(({ kind }) => kind ?? []);
}

export function isOrdinary(resource: string): boolean {
  return allDomains().some(({ ordinary }) => ordinary?.includes(resource));
}

/** What the rules for the subject's own kind say. */
export async function effectsByKind(write: Write, cluster: Cluster): Promise<Effect[]> {
  const rules = allRules().filter(({ kind }) => kind && resourceOf(kind) === resourceOf(write.subject));
  const effects = await Promise.all(rules.map(async ({ assess }) => assess(write, cluster, [])));
  return effects.filter((effect) => effect !== undefined);
}

export async function effectsOf(write: Write, cluster: Cluster): Promise<Effect[]> {
  const effects = await effectsByKind(write, cluster);
  // Cleanup would delete what is ours anyway.
  if ((write.ours && !write.after) || (write.inside && isOrdinary(resourceOf(write.subject))))
    effects.push({ contained: true });
  if (write.inside && isContained(effects)) return effects;
  for (const { assess } of allRules().filter(({ kind }) => !kind)) {
    const effect = await assess(write, cluster, effects);
    if (effect) effects.push(effect);
  }
  return effects;
}
