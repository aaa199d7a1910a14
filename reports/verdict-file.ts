import type { RunResult } from '../core/scenario/result.ts';
import { conclude } from '../core/scenario/verdict.ts';
import { signedJson } from './stored/signed-json.ts';
import { entryFor } from '../core/scenario/informing.ts';
import { clustersOf, isAsFound, isLab, labNotice, repeatsOf, warningsOf } from './run-facts.ts';

export function verdictFile(run: RunResult): string {
  const { exitCode, outcome, reasons, bugs } = conclude(run);
  const clusters = clustersOf(run);
  return signedJson({
    schemaVersion: 1,
    exitCode,
    outcome,
    reasons,
    restored: isAsFound(run),
    permanentChanges: run.permanentChanges ?? [],
    finished: run.finished,
    startedAt: new Date(run.startMs).toISOString(),
    durationMs: run.durationMs,
    notice: clusters.some(isLab) ? labNotice : undefined,
    warnings: warningsOf(run),
    clusters: clusters.map((cluster) => ({ ...cluster, lab: isLab(cluster) })),
    bugs,
    checks: run.checks.map((check) => {
      const { bug, title, cluster, status, reason, durationMs, optIn, stoppedIn, at, lastPass, flaky, trend } = check;
      const attempts = check.attempts?.map((attempt) => ({
        status: attempt.status,
        reason: attempt.reason,
        startedAt: new Date(attempt.startMs).toISOString(),
        durationMs: attempt.durationMs,
      }));
      return {
        bug,
        title,
        cluster,
        status,
        reason,
        durationMs,
        optIn,
        stoppedIn,
        at,
        lastPass,
        trend,
        flaky,
        attempts,
        repeats: repeatsOf(check),
        informing: entryFor(run.informing, check),
      };
    }),
  });
}
