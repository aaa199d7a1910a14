import { listSome } from '../../core/scenario/outcomes.ts';
import type { RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { clusterNamed } from '../run-facts.ts';

/**
 * Makes a merge inconclusive unless it has the bugs that each of its shards left to the others. Where a shard ran on
 * several platforms, so must they.
 */
export function requireEveryShard(merged: RunResult): void {
  const shards = merged.shards ?? [];
  const checksOf = groupBy(merged.checks, ({ bug }) => bug);
  const platformsOf = (bug: string): Set<string> =>
    new Set(checksOf.get(bug)?.map(({ cluster }) => clusterNamed(merged, cluster).platform));

  for (const [name, runs] of groupBy(shards, ({ part, of }) => `${part}/${of}`)) {
    const platforms = [...new Set(runs.map(({ platform }) => platform))].filter((platform) => platform !== 'unknown');
    const lacking = [...new Set(runs.flatMap(({ elsewhere }) => elsewhere))].filter(
      (bug) => platformsOf(bug).size < Math.max(1, platforms.length),
    );
    if (lacking.length === 0) continue;
    const absentOn = platforms.filter((platform) => lacking.some((bug) => !platformsOf(bug).has(platform)));
    const where = platforms.length > 1 ? ` on ${absentOn.join(', ')}` : '';
    merged.problems.push({
      kind: 'missing-shard',
      text: `A shard is missing: shard ${name} left ${listSome(lacking)} to the others, which did not run them${where}.`,
    });
  }
  merged.required = [...new Set([...merged.required, ...shards.flatMap(({ required }) => required)])];
}
