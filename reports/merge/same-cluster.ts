// Which clusters of several runs are one cluster on one build.
import type { CheckResult, ClusterInfo, RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { clustersOf, isLab } from '../run-facts.ts';

/** A cluster as one run saw it. */
export interface Visit<Input> {
  input: Input;
  cluster: ClusterInfo;
  checks: CheckResult[];
}

type Visits<Input> = [Visit<Input>, ...Visit<Input>[]];

const isIdentified = ({ version }: ClusterInfo): boolean => version !== 'unknown';

/** Without the number that an earlier merge may have added. */
const givenName = ({ name }: ClusterInfo): string => name.replace(/( \(\d+\))+$/, '');

/** Every fresh lab of a profile has another port. */
function identityOf(cluster: ClusterInfo): string {
  return JSON.stringify([givenName(cluster), cluster.version, cluster.platform, isLab(cluster) ? '' : cluster.server]);
}

/** A run that never reached its cluster knows only the address, and names it after that unless it was given a name. */
function mayBe(unreached: ClusterInfo, known: ClusterInfo): boolean {
  const host = URL.canParse(known.server) ? new URL(known.server).hostname : undefined;
  return [givenName(known), host].includes(givenName(unreached));
}

/** For each cluster its visits, in the order of the inputs except that one which identified it comes first. */
export function visitsByCluster<Input extends { run: RunResult }>(inputs: Input[]): Visits<Input>[] {
  const visits = inputs.flatMap((input): Visit<Input>[] => {
    const checksOn = groupBy(input.run.checks, ({ cluster }) => cluster);
    return clustersOf(input.run).map((cluster) => ({ input, cluster, checks: checksOn.get(cluster.name) ?? [] }));
  });
  const identified = groupBy(visits.map(({ cluster }) => cluster).filter(isIdentified), ({ server }) => server);
  const seen = new Set<string>();
  const groups = groupBy(visits, ({ input, cluster }) => {
    const reached = isIdentified(cluster)
      ? cluster
      : identified.get(cluster.server)?.find((known) => mayBe(cluster, known));
    const identity = identityOf(reached ?? cluster);
    // What began at the same instant is no second attempt.
    const visit = `${identity} ${input.run.startMs}`;
    const key = seen.has(visit) ? `${visit} ${seen.size}` : identity;
    seen.add(visit).add(key);
    return key;
  });
  return [...groups.values()].map((all) =>
    all.sort((a, b) => Number(isIdentified(b.cluster)) - Number(isIdentified(a.cluster))),
  );
}
