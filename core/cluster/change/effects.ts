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
}

/** Whether the write changes this field. An object that is not there has none. */
export function changes({ before, after }: Write, ...path: Path): boolean {
  return !isDeepStrictEqual(valueAt(before, path), valueAt(after, path));
}

export interface Effect {
  /** What the write reboots, drains or launches. Completes "This check ...", as in `reboots the nodes of pool worker`. */
  disturbs?: string;
  /** No undo can take it back. It is then refused through oc, and needs disruption to be allowed otherwise. */
  irreversible?: boolean;
  /** For a deletion: a controller replaces the object, so it may go although it is not ours. */
  replaced?: boolean;
  /** What to wait for once the write is undone. Of several waits with one name on a step, the first stays. */
  settles?: Settle[];
}

export interface EffectRule<T extends KubeObject = KubeObject> {
  /** It hears of writes to every version of this kind. */
  kind: Kind<T>;
  /** It only reads. */
  assess(this: void, write: Write<T>, cluster: Cluster): Effect | undefined | Promise<Effect | undefined>;
}

/** The same as writing the rule out, but the write has the type of the kind's objects. */
export function effectsOn<T extends KubeObject>(kind: Kind<T>, assess: EffectRule<T>['assess']): EffectRule<T> {
  return { kind, assess };
}

const allRules = (): EffectRule[] => allDomains().flatMap(({ effects = [] }) => effects);

export function kindsWithEffects(): Kind[] {
  return allRules().map(({ kind }) => kind);
}

export async function effectsOf(write: Write, cluster: Cluster): Promise<Effect[]> {
  const relevant = allRules().filter(({ kind }) => resourceOf(kind) === resourceOf(write.subject));
  const effects = await Promise.all(relevant.map(async ({ assess }) => assess(write, cluster)));
  return effects.filter((effect) => effect !== undefined);
}
