import type { RunResult } from '../core/scenario/result.ts';
import { conclude } from '../core/scenario/verdict.ts';
import { signedJson } from './folder/signed-json.ts';
import { clustersOf, isLab, labNotice, lastPassOf } from './run-facts.ts';

export function verdictFile(run: RunResult): string {
  const { exitCode, outcome, reasons, bugs } = conclude(run);
  const clusters = clustersOf(run);
  return signedJson({
    schemaVersion: 1,
    exitCode,
    outcome,
    reasons,
    // What is written mid-run stays on disk if the run is killed, whatever it has changed since.
    restored: run.restored && run.finished,
    finished: run.finished,
    startedAt: new Date(run.startMs).toISOString(),
    durationMs: run.durationMs,
    notice: clusters.some(isLab) ? labNotice : undefined,
    warnings: run.warnings,
    clusters: clusters.map((cluster) => ({ ...cluster, lab: isLab(cluster) })),
    bugs,
    checks: run.checks.map((check) => {
      const { bug, title, cluster, status, reason, durationMs, optIn, stoppedIn, flaky, trend } = check;
      const attempts = check.attempts?.map((attempt) => ({
        status: attempt.status,
        reason: attempt.reason,
        startedAt: new Date(attempt.startMs).toISOString(),
        durationMs: attempt.durationMs,
      }));
      const lastPass = lastPassOf(check);
      return { bug, title, cluster, status, reason, durationMs, optIn, stoppedIn, lastPass, trend, flaky, attempts };
    }),
  });
}
