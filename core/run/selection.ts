import { canonicalBugId } from '../scenario/bug-id.ts';
import { besideOf, type Bug, type Check } from './catalog.ts';
import { messageOf, UsageError } from '../scenario/outcomes.ts';
import type { InformingBug, Shard } from '../scenario/result.ts';
import type { LoadedSettings } from '../settings/load.ts';
import { didYouMean } from '../settings/spelling.ts';
import { shardOf } from './shard.ts';

export interface Selection {
  /** Those that disrupt nothing come first, and those that may overlap stand together. */
  checks: Check[];
  /** Bugs asked for by id. They run even on a cluster older than their fix. */
  named: string[];
  required: string[];
  informing: InformingBug[];
  shard?: Omit<Shard, 'platform'>;
  warnings: string[];
  /** What checks have taken before, by `ownerOf`. */
  pastMs?: Map<string, number>;
}

/** The id as the catalog spells it. A bare number will do for any tracker, where only one bug has it. */
export function knownBugId(written: string, ids: string[], place: string): string {
  let id = written;
  try {
    id = canonicalBugId(written);
  } catch (error) {
    throw new UsageError(`${place}: ${messageOf(error)}${didYouMean(id, ids)}`);
  }
  const byNumber = ids.filter((known) => known.endsWith(`-${written.trim()}`));
  if (ids.includes(id)) return id;
  if (byNumber.length === 1 && byNumber[0]) return byNumber[0];
  throw new UsageError(`${place}: there is no spec for ${id}.${didYouMean(id, ids)}`);
}

/** `Machine Config Operator` and `machine-config` are the same component, and the latter is its folder. */
export function componentSlug(name: string): string {
  return (name.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-').replace(/-operator$/, '');
}

export function select(
  bugs: Bug[],
  { settings, placeOf }: LoadedSettings,
  today = new Date().toISOString().slice(0, 10),
): Selection {
  const ids = bugs.map(({ id }) => id);
  const known = (key: 'bugs' | 'require' | 'exclude'): string[] =>
    settings[key].map((written, index) => knownBugId(written, ids, placeOf([key, index])));
  const named = known('bugs');

  const allComponents = [...new Set(bugs.map(({ component }) => component))];
  const components = settings.components.map((written, index) => {
    const component = allComponents.find((name) => componentSlug(name) === componentSlug(written));
    if (!component)
      throw new UsageError(
        `${placeOf(['components', index])}: there is no component "${written}".${didYouMean(written, allComponents)}`,
      );
    return component;
  });

  const marks = settings.informing.map((mark, index) => ({
    ...mark,
    bug: knownBugId(mark.bug, ids, placeOf(['informing', index, 'bug'])),
  }));
  const everything = named.length + components.length === 0;
  const [required, excluded] = [[...new Set([...named, ...known('require')])], known('exclude')];
  const both = excluded.find((id) => required.includes(id));
  if (both) throw new UsageError(`${placeOf(['exclude'])}: ${both} cannot be both left out and required.`);
  const selected = bugs.filter(
    ({ id, component }) => everything || named.includes(id) || components.includes(component),
  );
  if (selected.length === 0) throw new UsageError('The selected specs declare no bug.');
  const kept = selected.filter(({ id }) => !excluded.includes(id));
  if (kept.length === 0) throw new UsageError(`${placeOf(['exclude'])}: every selected bug is left out.`);
  const ours = settings.shard ? shardOf(kept, settings.shard, placeOf(['shard'])) : kept;
  const elsewhere = kept.filter((bug) => !ours.includes(bug)).map(({ id }) => id);
  const stageOf = (check: Check): number =>
    check.permanent
      ? 4
      : check.disrupts
        ? besideOf(check) === 'nothing'
          ? 3
          : 2
        : besideOf(check) === 'nothing'
          ? 0
          : 1;
  return {
    checks: ours.flatMap((bug) => bug.checks).toSorted((one, other) => stageOf(one) - stageOf(other)),
    named,
    required: required.filter((id) => !elsewhere.includes(id)),
    informing: marks.filter(({ until }) => until >= today),
    shard: settings.shard && { ...settings.shard, elsewhere, required },
    warnings: marks
      .filter(({ until }) => until < today)
      .map(({ bug, until }) => `${bug} was informing until ${until}, and blocks again.`),
  };
}
