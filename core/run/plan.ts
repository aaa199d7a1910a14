import pMap from 'p-map';
import { hasStatus } from '../cluster/connection/api.ts';
import { sickOperators } from '../cluster/health.ts';
import { internal } from '../cluster/internal.ts';
import type { Cost } from '../cluster/need.ts';
import type { Claim } from '../scenario/claims.ts';
import type { Offer } from '../scenario/shared-work.ts';
import { listSome, messageOf, statusOf } from '../scenario/outcomes.ts';
import type { ClusterInfo } from '../scenario/result.ts';
import { here, Scope } from '../scenario/scope.ts';
import { besideOf, ownerOf, type Check } from './catalog.ts';
import { estimateOf, roughEstimateOf, TimeLimit } from './estimates.ts';
import { noForecast, prepare } from './preparation.ts';
import { roundsOf } from './rounds.ts';
import { foresee, longestOf, type ScheduledCheck, type Slot } from './schedule.ts';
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
  beside: NonNullable<Check['beside']>;
  /** For one that would run: how long it is expected to take, cleanup included. */
  estimateMs?: number;
  /** When it is expected to start. Absent too where `maxTime` leaves no room for it. */
  startsAfterMs?: number;
}

/** Its totals are of the checks that would run. */
export interface Plan extends Totals {
  cluster: ClusterInfo;
  checks: PlannedCheck[];
  /** The part of the totals that is known. */
  counted: Record<keyof Totals, number>;
  /** The whole run, and how many of its checks' estimates come from a history. */
  estimateMs: number;
  estimatesFromHistory: number;
  warnings: string[];
}

interface Survey {
  planned: PlannedCheck;
  scheduled: ScheduledCheck;
}

export function describeCluster({ name, version, platform, topology, server }: ClusterInfo): string {
  return `${name}: ${version}, ${platform}, ${topology}, ${server}`;
}

/** Identifies the cluster and says what each check would do. Changes nothing. Throws if the cluster is unreachable or locked. */
export async function makePlan(
  clusters: RunClusters,
  selection: Selection,
): Promise<{ plan: Plan; schedule: ScheduledCheck[] }> {
  const warnings: string[] = [];
  if (clusters.hasTarget) {
    const target = await clusters.target();
    here().scope.progress.say(
      `Cluster ${describeCluster(clusters.describe())} (${target[internal].api.connection.origin})`,
    );
    // An identity that may not read the ledger may not write either, and is told so with the other permissions.
    const unlessForbidden = (error: unknown): never[] => {
      if (!hasStatus(error, 403)) throw error;
      return [];
    };
    await target[internal].ledger.requireFree().catch(unlessForbidden);
    warnings.push(...(await sickOperators(target).catch(unlessForbidden)));
  }
  if (clusters.hubApi)
    here().scope.progress.say(
      `Hub ${clusters.hubApi.connection.cluster.server} (${clusters.hubApi.connection.origin})`,
    );

  const { jobs, maxTime } = here().scope.settings;
  const surveys = await pMap(selection.checks, (check) => survey(check, clusters, selection), { concurrency: 8 });
  const [checks, schedule] = [surveys.map(({ planned }) => planned), surveys.map(({ scheduled }) => scheduled)];
  const running = new Map(
    surveys.flatMap(({ scheduled, planned }) =>
      scheduled.obstacle ? [] : [inAllRounds(scheduled, planned, selection)],
    ),
  );
  const slots = foresee([...running.keys()], jobs, new TimeLimit(maxTime, 0));
  slots.forEach((slot) => enter(slot, running));
  if (!clusters.hasTarget) here().scope.progress.say(`Cluster ${describeCluster(clusters.describe())}`);
  warnings.push(...(await warningsOfStrays(clusters)));

  const amounts = (unit: keyof Totals): Totals[keyof Totals][] =>
    checks.flatMap(({ action, cost }) => (action === 'run' ? [cost[unit]] : []));
  const counted = (unit: keyof Totals): number =>
    amounts(unit).reduce<number>((sum, amount) => sum + (amount === 'unknown' ? 0 : amount), 0);
  const total = (unit: keyof Totals): Totals[keyof Totals] =>
    amounts(unit).includes('unknown') ? 'unknown' : counted(unit);
  const plan = {
    cluster: clusters.describe(),
    checks,
    reboots: total('reboots'),
    machines: total('machines'),
    counted: { reboots: counted('reboots'), machines: counted('machines') },
    estimateMs: Math.max(
      0,
      ...checks.map(({ startsAfterMs = -Infinity, estimateMs = 0 }) => startsAfterMs + estimateMs),
    ),
    estimatesFromHistory: [...running.keys()].filter(({ check }) => selection.pastMs?.has(ownerOf(check))).length,
    warnings,
  };
  return { plan, schedule };
}

/** The time and the cost of a check that is repeated. */
function inAllRounds(
  scheduled: ScheduledCheck,
  planned: PlannedCheck,
  selection: Selection,
): [ScheduledCheck, PlannedCheck] {
  const rounds = roundsOf(scheduled.check, selection);
  if (rounds > 1) planned.notes.push(`It runs ${rounds} times.`);
  for (const unit of ['reboots', 'machines'] as const)
    if (planned.cost[unit] !== 'unknown') planned.cost[unit] *= rounds;
  return [{ ...scheduled, estimate: { ...scheduled.estimate, totalMs: scheduled.estimate.totalMs * rounds } }, planned];
}

/** What checks share is counted for the first of them. */
function enter({ group, startsAfterMs }: Slot, plans: Map<ScheduledCheck, PlannedCheck>): void {
  for (const scheduled of group) {
    const planned = plans.get(scheduled);
    if (!planned) continue;
    Object.assign(planned, { startsAfterMs, estimateMs: longestOf(group).totalMs });
    const others = group.flatMap((other) => (other === scheduled ? [] : [other.check.bug.id]));
    if (others.length > 0) planned.notes.push(`It shares ${scheduled.offer?.what} with ${listSome(others)}.`);
    if (scheduled !== group[0]) planned.cost = { ...planned.cost, reboots: 0, machines: 0 };
  }
}

/** Meets the check's needs, and notes what they claim and offer. */
async function survey(check: Check, clusters: RunClusters, { named, pastMs }: Selection): Promise<Survey> {
  const forecast = noForecast();
  const { settings, progress, signal } = here().scope;
  const claims: Claim[] = [];
  let offer: Offer | undefined;
  const shares = (made: Offer): Promise<undefined> => Promise.resolve(void (offer ??= made));
  const scope = new Scope(settings, progress);
  scope.hold = {
    take: (more) => claims.push(...more),
    has: () => false,
    isContested: () => false,
    isWanted: () => false,
  };
  const obstacle = await scope
    .run(() => prepare(check, clusters, { named: named.includes(check.bug.id), forecast, shares }), signal)
    .then(
      () => undefined,
      (error: unknown) => {
        signal.throwIfAborted();
        return { status: statusOf(error) === 'skipped' ? 'skipped' : 'broken', reason: messageOf(error) } as const;
      },
    );
  const { cost, notes } = forecast;
  // A check that declares nothing may write anything, unless the gate lets no disruption through.
  const isKnown = check.disrupts
    ? cost.reboots + cost.machines + cost.disturbs.length > 0
    : check.disrupts === false || !settings.allowDisruption;
  const past = pastMs?.get(ownerOf(check));
  // What is broken now is tried again at its turn, and may then run.
  const estimate = !obstacle
    ? estimateOf(cost, !isKnown || !!check.disrupts, settings.estimates, past)
    : obstacle.status === 'broken'
      ? roughEstimateOf(check, settings.estimates, past)
      : { totalMs: 0, cleanupMs: 0 };
  return {
    scheduled: { check, obstacle, claims: obstacle?.status === 'skipped' ? [] : claims, offer, estimate },
    planned: {
      bug: check.bug.id,
      title: check.title,
      disrupts: check.disrupts || undefined,
      cost: isKnown ? cost : { ...cost, reboots: 'unknown', machines: 'unknown' },
      beside: besideOf(check),
      notes,
      action: !obstacle ? 'run' : obstacle.status === 'skipped' ? 'skip' : 'broken',
      reason: obstacle?.reason ?? '',
    },
  };
}
