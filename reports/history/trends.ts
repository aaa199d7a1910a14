// What the history says about each check that failed or broke.
import type { CheckResult, ClusterInfo, RunResult, Trend } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { checkKey, clusterNamed, isTroubled } from '../run-facts.ts';
import { formatTime } from '../text.ts';
import type { HistoryEntry, PastCheck } from './history.ts';

/** One check's results on one build, by the name of the cluster. */
type OnBuild = Map<string, PastCheck[]>;

/**
 * Of one check's results, those that this cluster continues. CI names clusters anew, and a bug moves between shards,
 * so on a build without a cluster of this name the only other cluster of the platform stands in, unless the two have run side by side.
 */
function pastResultsOf(cluster: ClusterInfo, builds: OnBuild[], alongside: Set<string>): PastCheck[] {
  const ownOn = (build: OnBuild): PastCheck[] =>
    (build.get(cluster.name) ?? []).filter(
      ({ platform }) => platform === cluster.platform || [platform, cluster.platform].includes('unknown'),
    );
  const shared = builds.filter((build) => ownOn(build).length > 0);
  const standIn = (build: OnBuild): PastCheck[] => {
    const peers: PastCheck[][] = [];
    for (const [name, results] of build) {
      const isOtherCluster = alongside.has(name) || shared.some((other) => other.has(name));
      if (!isOtherCluster && results[0]?.platform === cluster.platform && peers.push(results) > 1) return [];
    }
    return peers.flat();
  };
  return builds
    .flatMap((build) => (shared.includes(build) ? ownOn(build) : standIn(build)))
    .sort((a, b) => a.startMs - b.startMs);
}

const dateOf = ({ startMs }: Pick<PastCheck, 'startMs'>): string => new Date(startMs).toISOString().slice(0, 10);

function trendOf(check: CheckResult, today: Pick<PastCheck, 'build' | 'startMs'>, earlier: PastCheck[]): Trend {
  // A night on which the check could not tell must not make today's regression look old.
  const counted = earlier.filter(({ status }) => status !== 'broken' || check.status === 'broken');
  const passes = [...counted.map(({ status }) => status === 'passed'), false];
  const lastGood = passes.lastIndexOf(true);
  const bad = counted.slice(lastGood + 1);
  const [good, firstBad] = [counted[lastGood], bad.find((past) => past.build !== 'unknown') ?? today];
  return {
    standing: bad.length > 0,
    ...(good && { lastGoodBuild: good.build, lastGoodDate: dateOf(good) }),
    firstBadBuild: firstBad.build,
    firstBadDate: dateOf(firstBad),
    flips: passes.filter((passed, nth) => nth > 0 && passed !== passes[nth - 1]).length,
  };
}

/** The run's checks in their order, each troubled one with its trend and its last pass. */
export function withTrends(run: RunResult, past: HistoryEntry[]): CheckResult[] {
  const now = groupBy(run.checks, checkKey);
  const results = past.flatMap(({ checks }) => checks).filter(({ status }) => status !== 'skipped');
  const known = new Map(
    [...groupBy(results, checkKey)].map(([key, all]) => [
      key,
      {
        builds: [...groupBy(all, ({ build }) => build).values()].map((some) => groupBy(some, ({ cluster }) => cluster)),
        anyPass: all.findLast(({ status }) => status === 'passed'),
        alongside: new Set(now.get(key)?.map(({ cluster }) => cluster)),
      },
    ]),
  );
  return run.checks.map((check) => {
    if (!isTroubled(check)) return check;
    const cluster = clusterNamed(run, check.cluster);
    const history = known.get(checkKey(check));
    const earlier = history ? pastResultsOf(cluster, history.builds, history.alongside) : [];
    // A check may well keep passing on other platforms, so a pass there is only the second choice.
    const pass = earlier.findLast(({ status }) => status === 'passed') ?? history?.anyPass;
    return {
      ...check,
      lastPass: pass && `Last passed on build ${pass.build} (${pass.cluster}, ${formatTime(pass.startMs)}).`,
      trend: trendOf(check, { build: cluster.version, startMs: check.startMs || run.startMs }, earlier),
    };
  });
}
