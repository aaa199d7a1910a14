// How long checks are expected to take.
import type { Cost, Need } from '../cluster/need.ts';
import { now } from '../scenario/clock.ts';
import type { Settings } from '../settings/schema.ts';
import type { Check } from './catalog.ts';

export interface Estimate {
  /** Cleanup included. */
  totalMs: number;
  cleanupMs: number;
}

/** From the figures in the settings, or in the same proportions from what the check has taken before. */
export function estimateOf(cost: Cost, disrupts: boolean, figures: Settings['estimates'], pastMs?: number): Estimate {
  const costlyMs =
    Math.ceil(cost.reboots / (cost.rebootsAtOnce ?? 1)) * figures.reboot + cost.machines * figures.machine;
  const statedMs = figures.check + (costlyMs || (disrupts ? figures.disruption : 0));
  const totalMs = pastMs ?? statedMs;
  // Undoing a rollout or a launch takes about as long as making it.
  return { totalMs, cleanupMs: Math.round(totalMs / 2) };
}

export function outlinesOf({ needs = {} }: Check): NonNullable<Need<unknown>['outline']>[] {
  return Object.values(needs).flatMap(({ outline }) => outline ?? []);
}

/** Where the needs have not been met, and so have not counted. */
export function roughEstimateOf(check: Check, figures: Settings['estimates'], pastMs?: number): Estimate {
  const sum = (unit: 'reboots' | 'machines'): number =>
    outlinesOf(check).reduce((total, outline) => total + (outline[unit] ?? 0), 0);
  return estimateOf(
    { reboots: sum('reboots'), machines: sum('machines'), disturbs: [] },
    !!check.disrupts,
    figures,
    pastMs,
  );
}

/** A check that is stopped may be in the middle of a reboot, which its cleanup has to see out first. */
const cleanupMargin = 1.5;

/** The setting `maxTime`, on a clock that began with the process. */
export class TimeLimit {
  private readonly endMs: number;

  constructor(maxTimeMs = Infinity, startMs = performance.timeOrigin) {
    const forReportsMs = Math.min(maxTimeMs / 10, 60_000);
    this.endMs = startMs + maxTimeMs - forReportsMs;
  }

  get leftMs(): number {
    return this.endMs - now();
  }

  /** How long a check that starts then may run before it must be stopped. Undefined if that is less than it needs. */
  allowanceFor({ totalMs, cleanupMs }: Estimate, atMs = now()): number | undefined {
    const allowedMs = this.endMs - cleanupMargin * cleanupMs - atMs;
    return allowedMs >= totalMs - cleanupMs ? allowedMs : undefined;
  }
}
