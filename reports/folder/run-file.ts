// run.json: the whole run result, from which a merge rebuilds everything else.
import { z } from 'zod';
import { statuses, type RunResult, type StepResult } from '../../core/scenario/result.ts';
import { epochMs, readVersioned, signedJson } from './signed-json.ts';

const text = z.string();
const timed = { status: z.enum(statuses), startMs: epochMs, durationMs: z.number() };

const chart = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('timeline'),
    title: text,
    rows: z.object({ label: text, spans: z.object({ state: text, startMs: epochMs, endMs: epochMs }).array() }).array(),
  }),
  z.object({
    type: z.literal('steps'),
    title: text,
    unit: text,
    endMs: epochMs,
    series: z.object({ name: text, points: z.object({ atMs: epochMs, value: z.number() }).array() }).array(),
    marks: z.object({ label: text, atMs: epochMs }).array(),
  }),
]);

const findings = {
  steps: z.lazy((): z.ZodType<StepResult[]> => step.array()),
  commands: z.object({ origin: z.enum(['ran', 'equivalent']), text }).array(),
  comparisons: z.object({ subject: text, expected: text, actual: text, holds: z.boolean() }).array(),
  attachments: z
    .object({
      name: text,
      mediaType: z.enum(['text/plain', 'application/json', 'application/yaml']),
      content: text,
      excerpt: text.optional(),
    })
    .array(),
  charts: chart.array(),
  notes: text.array(),
};

const step: z.ZodType<StepResult> = z.object({ name: text, ...timed, ...findings });

const attempt = z.object({
  bug: text,
  title: text,
  cluster: text,
  optIn: z.boolean(),
  reason: text,
  stoppedIn: text.array(),
  ...timed,
  ...findings,
});

const trend = z.object({ standing: z.boolean(), lastGoodBuild: text.optional(), firstBadBuild: text, flips: z.int() });

const runSchema: z.ZodType<RunResult> = z
  .object({
    startMs: epochMs,
    durationMs: z.number(),
    finished: z.boolean(),
    interruptedBy: z.enum(['SIGINT', 'SIGTERM']).optional(),
    clusters: z.object({ name: text, version: text, platform: text, topology: text, server: text }).array(),
    bugs: z.object({ id: text.min(1).max(64), title: text, component: text, link: text.optional() }).array(),
    checks: attempt
      .extend({ attempts: attempt.array().optional(), flaky: z.boolean().optional(), trend: trend.optional() })
      .array(),
    required: text.array(),
    informing: z.object({ bug: text, link: text, until: text }).array(),
    restored: z.boolean(),
    problems: text.array(),
    warnings: text.array(),
    clusterChanges: z
      .object({
        cluster: text,
        subject: text,
        state: text,
        detail: text,
        startMs: epochMs,
        endMs: epochMs.optional(),
        inDoubt: z.boolean().optional(),
      })
      .array()
      .optional(),
  })
  // The verdict goes by bugs, so it would overlook the failure of such a check.
  .refine((run) => run.checks.every((check) => run.bugs.some(({ id }) => id === check.bug)), {
    path: ['checks'],
    message: 'a check belongs to no listed bug',
  });

export function runFile(run: RunResult): string {
  return signedJson({ formatVersion: 1, ...run });
}

export function readRunFile(path: string): RunResult {
  return readVersioned(path, runSchema);
}
