// The history file: one entry a report, oldest first. The format is ours, so it outlives changes to Allure's.
import { accessSync, constants, existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import { messageOf } from '../../core/scenario/outcomes.ts';
import { epochMs, statuses, type Attempt, type ClusterInfo, type RunResult } from '../../core/scenario/result.ts';
import { ReportUsageError } from '../errors.ts';
import { writeAtomically } from '../stored/atomic-write.ts';
import { maxFileBytes, readVersioned, signedJson } from '../stored/signed-json.ts';
import { checkKey, clusterNamed } from '../run-facts.ts';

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
const entrySchema = z.object({ startMs: epochMs, checks: pastCheck.array() });
const historySchema = z.object({ history: entrySchema.array() });

export type PastCheck = z.infer<typeof pastCheck>;
export type HistoryEntry = z.infer<typeof entrySchema>;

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
  return !stats || (stats.isFile() && stats.size === 0) ? [] : readVersioned(path, { 1: historySchema }).history;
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
    const key = checkKey({ bug, title });
    if (status === 'passed') recent.set(key, [...(recent.get(key) ?? []), durationMs].slice(-5));
  }
  return new Map([...recent].map(([key, durations]) => [key, Math.max(...durations)]));
}

function recordOf({ bug, title, cluster, status, startMs, durationMs }: Attempt, run: RunResult): PastCheck {
  const { platform, version: build } = clusterNamed(run, cluster);
  return { bug, title, cluster, platform, build, status, startMs: startMs || run.startMs, durationMs };
}

/** The same in every report of a run, however the folders were named or ordered. */
function keyOf({ bug, title, platform, build, startMs }: PastCheck): string {
  return JSON.stringify([bug, title, platform, build, startMs]);
}

/** Each attempt may have been recorded by its own run, which may not have reached the cluster. */
function keysIn(run: RunResult): string[] {
  return run.checks.flatMap((check) => [
    keyOf(recordOf(check, run)),
    ...(check.attempts ?? [])
      .map((attempt) => recordOf(attempt, run))
      .flatMap((record) => [keyOf(record), keyOf({ ...record, platform: 'unknown', build: 'unknown' })]),
  ]);
}

function without(keys: string[], history: HistoryEntry[]): HistoryEntry[] {
  const dropped = new Set(keys);
  return history
    .map((entry) => ({ ...entry, checks: entry.checks.filter((check) => !dropped.has(keyOf(check))) }))
    .filter((entry) => entry.checks.length > 0);
}

/** Leaves out what an earlier report of the same runs recorded. */
export function entriesBefore(run: RunResult, history: HistoryEntry[]): HistoryEntry[] {
  return without(keysIn(run), history).filter((entry) => entry.startMs <= run.startMs);
}

/** Leaves out the results of the attempt that a rerun repeats: they are today's, not the past. */
export function entriesBeside(attempt: RunResult, history: HistoryEntry[]): HistoryEntry[] {
  return without(keysIn(attempt), history);
}

/** The newest entries, as many as the limits allow. */
function historyFile(entries: HistoryEntry[], maxBytes: number): string {
  const fileOf = (history: HistoryEntry[]): string => signedJson({ formatVersion: 1, history }, 0);
  let bytes = fileOf([]).length;
  const fits = (entry: HistoryEntry): boolean => (bytes += Buffer.byteLength(JSON.stringify(entry)) + 1) <= maxBytes;
  return fileOf(entries.slice(-maxHistoryEntries).reverse().filter(fits).reverse());
}

export async function saveHistory(path: string, run: RunResult, maxBytes = maxFileBytes): Promise<void> {
  const entry = { startMs: run.startMs, checks: run.checks.map((check) => recordOf(check, run)) };
  mkdirSync(dirname(path), { recursive: true });
  // A save does not yield, so the lock must outlast the longest one without being renewed.
  const retries = { retries: 1200, factor: 1, minTimeout: 100, randomize: true };
  const unlock = await lock(path, { realpath: false, stale: 60_000, retries });
  try {
    const entries = [...without(keysIn(run), entriesIn(path)), entry]
      .filter(({ checks }) => checks.length > 0)
      .sort((a, b) => a.startMs - b.startMs);
    writeAtomically(path, historyFile(entries, maxBytes), { fsync: true });
  } finally {
    await unlock();
  }
}

/** The cluster of this run that continues a past one. CI names each cluster anew, so the platform decides then. */
export function successorOf(past: PastCheck, entry: HistoryEntry, run: RunResult): ClusterInfo | undefined {
  const sameName = run.clusters.find(({ name }) => name === past.cluster);
  if (sameName && [past.platform, 'unknown'].includes(sameName.platform)) return sameName;
  const peers = new Set(
    entry.checks.filter(({ platform }) => platform === past.platform).map(({ cluster }) => cluster),
  );
  const newcomers = run.clusters.filter(({ name, platform }) => platform === past.platform && !peers.has(name));
  const gone = [...peers].filter(
    (peer) => !run.clusters.some((now) => now.name === peer && now.platform === past.platform),
  );
  return newcomers.length === 1 && gone.length === 1 ? newcomers[0] : undefined;
}
