import { hasStatus } from '../cluster/connection/api.ts';
import { sickOperators } from '../cluster/health.ts';
import type { Check } from './catalog.ts';
import type { Cost } from '../cluster/need.ts';
import { messageOf, statusOf } from '../scenario/outcomes.ts';
import type { ClusterInfo } from '../scenario/result.ts';
import { here } from '../scenario/scope.ts';
import { noForecast, prepare } from './preparation.ts';
import type { Selection } from './selection.ts';
import type { RunClusters } from './clusters.ts';
import { warningsOfStrays } from './strays.ts';

/** Unknown where nothing counts what a check will do. */
export type Totals = Record<'reboots' | 'machines', number | 'unknown'>;

export interface PlannedCheck {
  bug: string;
  title: string;
  action: 'run' | 'skip' | 'broken';
  /** Why it would be skipped or broken. */
  reason: string;
  disrupts?: string;
  /** What its needs say of their choices, such as why this node. */
  notes: string[];
  cost: Pick<Cost, 'disturbs'> & Totals;
}

/** Its totals are of the checks that would run. */
export interface Plan extends Totals {
  cluster: ClusterInfo;
  checks: PlannedCheck[];
  /** The part of the totals that is known. */
  counted: Record<keyof Totals, number>;
  warnings: string[];
}

export function describeCluster({ name, version, platform, topology, server }: ClusterInfo): string {
  return `${name}: ${version}, ${platform}, ${topology}, ${server}`;
}

/** Identifies the cluster and says what each check would do. Changes nothing. Throws if the cluster is unreachable or locked. */
export async function makePlan(clusters: RunClusters, selection: Selection): Promise<Plan> {
  const warnings: string[] = [];
  if (clusters.hasTarget) {
    const target = await clusters.target();
    here().scope.progress.say(`Cluster ${describeCluster(clusters.describe())} (${target.api.connection.origin})`);
    // An identity that may not read the ledger may not write either, and is told so with the other permissions.
    const unlessForbidden = (error: unknown): never[] => {
      if (!hasStatus(error, 403)) throw error;
      return [];
    };
    await target.ledger.requireFree().catch(unlessForbidden);
    warnings.push(...(await sickOperators(target).catch(unlessForbidden)));
  }
  if (clusters.hubApi)
    here().scope.progress.say(
      `Hub ${clusters.hubApi.connection.cluster.server} (${clusters.hubApi.connection.origin})`,
    );

  const checks: PlannedCheck[] = [];
  for (const check of selection.checks) checks.push(await planCheck(check, clusters, selection));
  if (!clusters.hasTarget) here().scope.progress.say(`Cluster ${describeCluster(clusters.describe())}`);
  warnings.push(...(await warningsOfStrays(clusters)));

  const amounts = (unit: keyof Totals): Totals[keyof Totals][] =>
    checks.flatMap(({ action, cost }) => (action === 'run' ? [cost[unit]] : []));
  const counted = (unit: keyof Totals): number =>
    amounts(unit).reduce<number>((sum, amount) => sum + (amount === 'unknown' ? 0 : amount), 0);
  const total = (unit: keyof Totals): Totals[keyof Totals] =>
    amounts(unit).includes('unknown') ? 'unknown' : counted(unit);
  return {
    cluster: clusters.describe(),
    checks,
    reboots: total('reboots'),
    machines: total('machines'),
    counted: { reboots: counted('reboots'), machines: counted('machines') },
    warnings,
  };
}

async function planCheck(check: Check, clusters: RunClusters, { named }: Selection): Promise<PlannedCheck> {
  const forecast = noForecast();
  const { settings, signal } = here().scope;
  const outcome = await prepare(check, clusters, { named: named.includes(check.bug.id), forecast }).then(
    () => ({ action: 'run' as const, reason: '' }),
    (error: unknown) => {
      signal.throwIfAborted();
      return {
        action: statusOf(error) === 'skipped' ? ('skip' as const) : ('broken' as const),
        reason: messageOf(error),
      };
    },
  );
  const { cost, notes } = forecast;
  // A check that declares nothing may write anything, unless the gate lets no disruption through.
  const isKnown = check.disrupts
    ? cost.reboots + cost.machines + cost.disturbs.length > 0
    : check.disrupts === false || !settings.allowDisruption;
  return {
    bug: check.bug.id,
    title: check.title,
    disrupts: check.disrupts || undefined,
    cost: isKnown ? cost : { ...cost, reboots: 'unknown', machines: 'unknown' },
    notes,
    ...outcome,
  };
}
