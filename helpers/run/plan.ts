import { hasStatus } from '../cluster/connection/api.ts';
import { sickOperators } from '../cluster/health.ts';
import type { Check } from '../scenario/catalog.ts';
import type { Cost } from '../scenario/need.ts';
import { messageOf, statusOf } from '../scenario/outcomes.ts';
import type { ClusterInfo } from '../scenario/result.ts';
import { here } from '../scenario/scope.ts';
import { prepare } from './preparation.ts';
import type { Selection } from './selection.ts';
import type { Site } from './site.ts';

export interface PlannedCheck {
  bug: string;
  title: string;
  action: 'run' | 'skip' | 'broken';
  /** Why it would be skipped or broken. */
  reason: string;
  disrupts?: string;
  cost: Cost;
}

export interface Plan {
  cluster: ClusterInfo;
  checks: PlannedCheck[];
  /** Of the checks that would run. */
  reboots: number;
  machines: number;
  warnings: string[];
}

export function describeCluster({ name, version, platform, topology, server }: ClusterInfo): string {
  return `${name}: ${version}, ${platform}, ${topology}, ${server}`;
}

/** Identifies the cluster and says what each check would do. Changes nothing. Throws if the cluster is unreachable or locked. */
export async function makePlan(site: Site, selection: Selection): Promise<Plan> {
  const warnings: string[] = [];
  if (site.hasTarget) {
    const target = await site.target();
    here().scope.progress.say(`Cluster ${describeCluster(site.describe())} (${target.api.connection.origin})`);
    // An identity that may not read the ledger may not write either, and is told so with the other permissions.
    const unlessForbidden = (error: unknown): never[] => {
      if (!hasStatus(error, 403)) throw error;
      return [];
    };
    await target.ledger.requireFree().catch(unlessForbidden);
    warnings.push(...(await sickOperators(target).catch(unlessForbidden)));
  }
  if (site.hubApi)
    here().scope.progress.say(`Hub ${site.hubApi.connection.cluster.server} (${site.hubApi.connection.origin})`);

  const checks: PlannedCheck[] = [];
  for (const check of selection.checks) checks.push(await planCheck(check, site, selection));
  if (!site.hasTarget) here().scope.progress.say(`Cluster ${describeCluster(site.describe())}`);
  const total = (unit: 'reboots' | 'machines'): number =>
    checks.reduce((sum, { action, cost }) => sum + (action === 'run' ? cost[unit] : 0), 0);
  return { cluster: site.describe(), checks, reboots: total('reboots'), machines: total('machines'), warnings };
}

async function planCheck(check: Check, site: Site, { named }: Selection): Promise<PlannedCheck> {
  const cost: Cost = { reboots: 0, machines: 0, disturbs: [] };
  const planned = { bug: check.bug.id, title: check.title, disrupts: check.disrupts, cost };
  try {
    await prepare(check, site, { named: named.includes(check.bug.id), cost });
    return { ...planned, action: 'run', reason: '' };
  } catch (error) {
    here().scope.signal.throwIfAborted();
    return { ...planned, action: statusOf(error) === 'skipped' ? 'skip' : 'broken', reason: messageOf(error) };
  }
}
