// The history file: one entry a report, oldest first. The format is ours, so it outlives changes to Allure's.
import { accessSync, constants, existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../helpers/scenario/outcomes.ts';
import { statuses, type CheckResult, type ClusterInfo, type RunResult } from '../../helpers/scenario/result.ts';
import { ReportUsageError } from '../errors.ts';
import { writeAtomically } from '../folder/atomic-write.ts';
import { epochMs, readVersioned, signedJson } from '../folder/signed-json.ts';
import { clusterNamed, lastPassPrefix } from '../run-facts.ts';
import { formatTime } from '../text.ts';

export const maxHistoryEntries = 400;

const text = z.string();
const pastCheck = z.object({
  bug: text,
  title: text,
  cluster: text,
  platform: text,
  build: text,
  status: z.enum(statuses),
  startMs: epochMs,
  durationMs: z.number(),
});
const historySchema = z.object({ history: z.object({ startMs: epochMs, checks: pastCheck.array() }).array() });

type PastCheck = z.infer<typeof pastCheck>;
export type HistoryEntry = z.infer<typeof historySchema>['history'][number];

function usingHistory<T>(path: string, use: () => T): T {
  try {
    return use();
  } catch (cause) {
    throw new ReportUsageError(`Cannot use ${path} as the history file: ${messageOf(cause)}.`, { cause });
  }
}

/** A missing or empty file is a history that starts now. */
function entriesIn(path: string): HistoryEntry[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  return !stats || (stats.isFile() && stats.size === 0) ? [] : readVersioned(path, historySchema).history;
}

/** Also makes sure that it can be saved. */
export function readHistory(path: string): HistoryEntry[] {
  return usingHistory(path, () => {
    let folder = dirname(path);
    while (!existsSync(folder)) folder = dirname(folder);
    accessSync(folder, constants.W_OK);
    if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
    return entriesIn(path);
  });
}

/** The longest of each check's last five passes. A check that did not pass may have stopped early. */
export function durationsIn(path: string): Map<string, number> {
  const recent = new Map<string, number[]>();
  for (const { bug, title, status, durationMs } of usingHistory(path, () => entriesIn(path)).flatMap(
    ({ checks }) => checks,
  )) {
    const key = `${bug} ${title}`;
    if (status === 'passed') recent.set(key, [...(recent.get(key) ?? []), durationMs].slice(-5));
  }
  return new Map([...recent].map(([key, durations]) => [key, Math.max(...durations)]));
}

function entryOf(run: RunResult): HistoryEntry {
  const checks = run.checks.map(({ bug, title, cluster, status, startMs, durationMs }) => {
    const { platform, version: build } = clusterNamed(run, cluster);
    return { bug, title, cluster, platform, build, status, startMs: startMs || run.startMs, durationMs };
  });
  return { startMs: run.startMs, checks };
}

/** Leaves out what an earlier report of the same runs recorded, however the folders were named or ordered. */
function without(run: RunResult, history: HistoryEntry[]): HistoryEntry[] {
  const key = (check: PastCheck): string =>
    JSON.stringify([check.bug, check.title, check.platform, check.build, check.startMs]);
  const current = new Set(entryOf(run).checks.map(key));
  return history
    .map((entry) => ({ ...entry, checks: entry.checks.filter((check) => !current.has(key(check))) }))
    .filter((entry) => entry.checks.length > 0);
}

export function entriesBefore(run: RunResult, history: HistoryEntry[]): HistoryEntry[] {
  return without(run, history).filter((entry) => entry.startMs <= run.startMs);
}

export function saveHistory(path: string, history: HistoryEntry[], run: RunResult): void {
  const entries = [...without(run, history), ...(run.checks.length > 0 ? [entryOf(run)] : [])];
  entries.sort((a, b) => a.startMs - b.startMs);
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, signedJson({ formatVersion: 1, history: entries.slice(-maxHistoryEntries) }));
}

/** The cluster of this run that continues a past one. CI names each cluster anew, so the platform decides then. */
export function successorOf(past: PastCheck, entry: HistoryEntry, run: RunResult): ClusterInfo | undefined {
  const namesake = run.clusters.find(({ name }) => name === past.cluster);
  if (namesake && [past.platform, 'unknown'].includes(namesake.platform)) return namesake;
  const peers = new Set(
    entry.checks.filter(({ platform }) => platform === past.platform).map(({ cluster }) => cluster),
  );
  const newcomers = run.clusters.filter(({ name, platform }) => platform === past.platform && !peers.has(name));
  const gone = [...peers].filter(
    (peer) => !run.clusters.some((now) => now.name === peer && now.platform === past.platform),
  );
  return newcomers.length === 1 && gone.length === 1 ? newcomers[0] : undefined;
}

/** Prefers a pass on the same cluster, since a check may well keep passing on other platforms. */
function lastPassNote(check: CheckResult, run: RunResult, past: HistoryEntry[]): string | undefined {
  const passes = past.flatMap((entry) =>
    entry.checks
      .filter(({ bug, title, status }) => bug === check.bug && title === check.title && status === 'passed')
      .map((pass) => ({ ...pass, here: successorOf(pass, entry, run)?.name === check.cluster })),
  );
  const pass = passes.findLast(({ here }) => here) ?? passes.at(-1);
  return pass && `${lastPassPrefix}${pass.build} (${pass.cluster}, ${formatTime(pass.startMs)}).`;
}

export function noteLastPasses(run: RunResult, past: HistoryEntry[]): void {
  for (const check of run.checks.filter(({ status }) => status === 'failed' || status === 'broken')) {
    const note = lastPassNote(check, run, past);
    if (note) check.notes = [note, ...check.notes.filter((other) => !other.startsWith(lastPassPrefix))];
  }
}
