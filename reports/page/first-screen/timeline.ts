// One timeline a cluster: its checks, side by side where they overlapped, under what changed on the cluster.
import type { Attempt, CheckResult, ClusterChange, ClusterInfo } from '../../../core/scenario/result.ts';
import { groupBy } from '../../../core/scenario/verdict.ts';
import { formatDuration } from '../../../core/settings/duration.ts';
import { tickOffsets } from '../../charts/svg.ts';
import { count, formatTime } from '../../text.ts';
import { markup, type Markup } from '../markup.ts';
import type { Screen } from './parts.ts';

interface Bar {
  attempt: Attempt;
  route: string;
}

/** Few enough for a phone. */
const mostTicks = 6;
const mostClustersOpen = 3;

const endOf = ({ startMs, durationMs }: Attempt): number => startMs + durationMs;

function barsOf(checks: CheckResult[], screen: Screen): Bar[] {
  return checks
    .flatMap((check) =>
      (check.attempts ?? [check]).map((attempt) => ({ attempt, route: screen.routeOf(check, attempt) })),
    )
    .filter(({ attempt }) => attempt.status !== 'skipped' && attempt.startMs > 0 && attempt.durationMs > 0)
    .sort((a, b) => a.attempt.startMs - b.attempt.startMs);
}

/** Each bar goes into the first lane that is free when it starts. */
function inLanes(bars: Bar[]): Bar[][] {
  const lanes: { freeAtMs: number; bars: Bar[] }[] = [];
  for (const bar of bars) {
    let lane = lanes.find(({ freeAtMs }) => freeAtMs <= bar.attempt.startMs);
    if (!lane) lanes.push((lane = { freeAtMs: 0, bars: [] }));
    lane.bars.push(bar);
    lane.freeAtMs = endOf(bar.attempt);
  }
  return lanes.map((lane) => lane.bars);
}

function chart(bars: Bar[], changes: ClusterChange[]): Markup {
  const timesMs = [
    ...bars.flatMap(({ attempt }) => [attempt.startMs, endOf(attempt)]),
    ...changes.flatMap(({ startMs, endMs = startMs }) => [startMs, endMs]),
  ];
  const firstMs = timesMs.reduce((a, b) => Math.min(a, b));
  const lastMs = timesMs.reduce((a, b) => Math.max(a, b), firstMs + 1);
  const percent = (ms: number): string => `${((ms / (lastMs - firstMs)) * 100).toFixed(2)}%`;
  const place = (startMs: number, endMs = lastMs): string =>
    `left:${percent(startMs - firstMs)};width:${percent(endMs - startMs)}`;
  const sinceStart = (atMs: number): string => (atMs > firstMs ? formatDuration(atMs - firstMs) : '0');

  const ticks = tickOffsets(lastMs - firstMs, mostTicks).map(
    (ms) => markup`<span style="left:${percent(ms)}">${sinceStart(firstMs + ms)}</span>`,
  );
  const bands = changes.map(({ startMs, endMs }) => markup`<span style="${place(startMs, endMs)}"></span>`);
  const changeLanes = [...groupBy(changes, ({ subject }) => subject).values()].map(
    (own) =>
      markup`<div class="lane">${own.map(
        ({ subject, state, startMs, endMs }) =>
          markup`<span class="bar change" style="${place(startMs, endMs)}" title="${subject}: ${state}">${subject}: ${state}</span>`,
      )}</div>`,
  );
  const checkLanes = inLanes(bars).map(
    (lane) =>
      markup`<div class="lane">${lane.map(({ attempt, route }) => {
        const hint = `${attempt.bug} ${attempt.title}: ${attempt.status} after ${formatDuration(attempt.durationMs)}`;
        // The lists above lead to the same places, so these need not be tab stops as well.
        return markup`<a class="bar ${attempt.status}" style="${place(attempt.startMs, endOf(attempt))}" href="${route}" tabindex="-1" title="${hint}"><span>${attempt.bug}</span></a>`;
      })}</div>`,
  );
  const lines = changes.map(
    ({ subject, state, detail, startMs, endMs }) =>
      markup`<li><b>${subject}</b> was ${state} from ${sinceStart(startMs)} to ${endMs === undefined ? 'the end' : sinceStart(endMs)}. <span class="why">${detail}</span></li>`,
  );
  return markup`<div class="timeline"><div class="ticks">${ticks}</div><div class="bands">${bands}</div>${changeLanes}${checkLanes}</div>
    <p class="quiet caption">Time since ${formatTime(firstMs)}</p>${lines.length > 0 && markup`<ul class="changes">${lines}</ul>`}`;
}

export function clusterTimeline(cluster: ClusterInfo, checks: CheckResult[], screen: Screen): Markup {
  const bars = barsOf(checks, screen);
  const changes = screen.changes.get(cluster.name) ?? [];
  const open = (changes.length > 0 || screen.clusters.length <= mostClustersOpen) && markup` open`;
  return markup`<details class="group cluster"${open}><summary><h3>${cluster.name}</h3>
    <span class="quiet">${cluster.platform}, ${cluster.version}</span>
    ${changes.length > 0 && markup`<span class="tag warm">${count(changes.length, 'change')} during the run</span>`}</summary>
    ${bars.length + changes.length > 0 ? chart(bars, changes) : markup`<p class="quiet">No check ran here.</p>`}</details>`;
}
