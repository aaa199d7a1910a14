// The one run result. Everything that a run prints or writes is derived from it, and run.json is read by its schema.
import { z } from 'zod';
import { pattern } from '../settings/values.ts';

export const statuses = ['passed', 'failed', 'broken', 'skipped'] as const;
export type Status = (typeof statuses)[number];

const text = z.string();
/** Within what a Date can hold. */
export const epochMs = z.number().min(0).max(8.64e15);
const timed = { status: z.enum(statuses), startMs: epochMs, durationMs: z.number() };

const bugInfo = z.object({
  /** Canonical spelling, such as `BZ-1779348`. */
  id: text.min(1).max(64),
  title: text,
  component: text,
  link: text.optional(),
});
export type BugInfo = z.infer<typeof bugInfo>;

const clusterInfo = z.object({
  name: text,
  /** The build, or `unknown` when the cluster could not be identified. */
  version: text,
  platform: text,
  topology: text,
  server: text,
});
export type ClusterInfo = z.infer<typeof clusterInfo>;

const command = z.object({
  /** `ran`: this very command was executed. `equivalent`: it would repeat an API call that the run made. */
  origin: z.enum(['ran', 'equivalent']),
  /** Ready for a POSIX shell; may span lines. */
  text,
  /** Places it among the steps beside it. */
  atMs: epochMs.optional(),
  /** Of a read through the API, shortened. The output of a command that ran is an attachment. */
  output: text.optional(),
});
export type Command = z.infer<typeof command>;

/** `FILE:LINE` in a spec. */
const at = text.optional();

/** One that does not hold says where it is. */
const comparison = z.object({ subject: text, expected: text, actual: text, holds: z.boolean(), at });
export type Comparison = z.infer<typeof comparison>;

const attachment = z.object({
  name: text,
  mediaType: z.enum(['text/plain', 'application/json', 'application/yaml']),
  content: text,
  /** The few lines worth pasting into a bug comment. */
  excerpt: text.optional(),
});
export type Attachment = z.infer<typeof attachment>;

const timelineChart = z.object({
  type: z.literal('timeline'),
  title: text,
  rows: z.object({ label: text, spans: z.object({ state: text, startMs: epochMs, endMs: epochMs }).array() }).array(),
});
/** One row per subject, each a sequence of states. Times are epoch milliseconds. */
export type TimelineChart = z.infer<typeof timelineChart>;

const stepChart = z.object({
  type: z.literal('steps'),
  title: text,
  unit: text,
  endMs: epochMs,
  series: z.object({ name: text, points: z.object({ atMs: epochMs, value: z.number() }).array() }).array(),
  marks: z.object({ label: text, atMs: epochMs }).array(),
});
/** Values that hold until their next point, and vertical marks such as a threshold. Times are epoch milliseconds. */
export type StepChart = z.infer<typeof stepChart>;

export type Chart = TimelineChart | StepChart;

const findings = z.object({
  steps: z.lazy((): z.ZodType<StepResult[]> => stepResult.array()),
  commands: command.array(),
  comparisons: comparison.array(),
  attachments: attachment.array(),
  charts: z.discriminatedUnion('type', [timelineChart, stepChart]).array(),
  /** Sentences for the reader: a measured figure, a limit of the check. */
  notes: text.array(),
});
/** What was recorded directly inside a step, or inside a check but outside any step. */
export type Findings = z.infer<typeof findings>;

const stepFacts = z.object({
  name: text,
  /** Only the steps that reverify itself adds have one. */
  role: z.enum(['cleanup', 'evidence', 'alone']).optional(),
  at,
  ...timed,
});
const stepResult = stepFacts.extend(findings.shape);
export interface StepResult extends z.infer<typeof stepFacts>, Findings {}

const attempt = findings.extend({
  /** The id of the bug. */
  bug: text,
  /** Stable: never holds a value of this run. */
  title: text,
  /** The name of the cluster. */
  cluster: text,
  /** An opt-in check that was skipped does not keep its bug from passing. */
  optIn: z.boolean(),
  /** The name of the step that is meant to catch the bug. */
  caughtBy: text.optional(),
  /** Why it failed, broke or was skipped; may span lines. Empty for a pass. */
  reason: text,
  /** The names of the steps in which it failed or broke, outermost first. */
  stoppedIn: text.array(),
  /** Where it failed or broke. */
  at,
  /** It is skipped only because `--grep` did not choose it. */
  leftOut: z.boolean().optional(),
  /** Which of the runs of `--repeat` it is. */
  round: z.object({ nth: z.int(), of: z.int() }).optional(),
  ...timed,
});
export type Attempt = z.infer<typeof attempt>;

const trend = z.object({
  /** It did not pass the time before either. Otherwise it is new. */
  standing: z.boolean(),
  lastGoodBuild: text.optional(),
  /** The day, as YYYY-MM-DD in UTC, on which the check ran on that build. */
  lastGoodDate: text.optional(),
  firstBadBuild: text,
  firstBadDate: text.optional(),
  /** How often it has gone from passing to not passing, or back. */
  flips: z.int(),
});
/** What earlier builds say about a check that does not pass. */
export type Trend = z.infer<typeof trend>;

const checkResult = attempt.extend({
  /** Where there were several on this cluster and build: every attempt, oldest first. The check is what they add up to. */
  attempts: attempt.array().optional(),
  /** It failed, and passed in a later attempt or in another round. Its status stays `failed`. */
  flaky: z.boolean().optional(),
  /** For a check that failed or broke, where there is a history. */
  trend: trend.optional(),
  /** A sentence from the history. It names a pass on another cluster if this one has none. */
  lastPass: text.optional(),
});
export type CheckResult = z.infer<typeof checkResult>;

const clusterChange = z.object({
  cluster: text,
  /** Such as `ClusterOperator ingress`. */
  subject: text,
  /** A word or two, such as `unavailable`. */
  state: text,
  /** What the object itself says. */
  detail: text,
  startMs: epochMs,
  /** Absent if it lasted to the end of the run. */
  endMs: epochMs.optional(),
  /** It began while a check was disturbing the cluster in a way that may have caused it. */
  inDoubt: z.boolean().optional(),
});
/** A period in which an operator, node or pool was not as the run found it, and which the run does not account for. */
export type ClusterChange = z.infer<typeof clusterChange>;

const informingBug = z.object({
  bug: text,
  /** Only the check with this title. */
  check: text.optional(),
  /** Only a failed or broken result whose reason matches this. */
  match: pattern().optional(),
  link: text,
  /** The last day, as YYYY-MM-DD, on which the bug does not block. */
  until: text,
});
export type InformingBug = z.infer<typeof informingBug>;

const problem = z.object({
  /** Decides what a later attempt must do to make up for it. */
  kind: z.enum([
    // Checks were stopped or never began: no connection, no lock, no time, or a signal.
    'incomplete',
    // The ledger still holds something, which `restore` removes.
    'cleanup',
    // Something remains that is in no ledger.
    'left-behind',
    'missing-run',
    'missing-shard',
    // It may have affected any check.
    'other',
  ]),
  text,
});
/** What keeps a run from being conclusive, besides its checks. */
export type Problem = z.infer<typeof problem>;

const shard = z.object({
  part: z.int(),
  of: z.int(),
  /** The selected bugs that it left to the other shards. */
  elsewhere: text.array(),
  /** The bugs that must pass, in whichever shard. */
  required: text.array(),
  platform: text,
});
export type Shard = z.infer<typeof shard>;

export const runResultSchema = z
  .object({
    startMs: epochMs,
    durationMs: z.number(),
    /** False in what is written while the run is still going. */
    finished: z.boolean(),
    interruptedBy: z.enum(['SIGINT', 'SIGTERM']).optional(),
    /** It is a merge, so its problems, warnings and permanent changes name their clusters. */
    merged: z.boolean().optional(),
    /** The shard that it is, or those of a merge. */
    shards: shard.array().optional(),
    clusters: clusterInfo.array(),
    /** Every selected bug. */
    bugs: bugInfo.array(),
    /** Every selected check; one that has not run yet is `broken` and says so. */
    checks: checkResult.array(),
    /** Ids of the bugs that must pass. */
    required: text.array(),
    /** Bugs that are shown but do not block. Holds only marks that had not expired when the run began. */
    informing: informingBug.array(),
    /** All that can be undone is undone. */
    restored: z.boolean(),
    /** The writes that `--disposable` let through, and that nothing undoes. */
    permanentChanges: text.array().optional(),
    problems: problem.array(),
    /** Worth knowing, without bearing on the verdict. */
    warnings: text.array(),
    clusterChanges: clusterChange.array().optional(),
  })
  // The verdict goes by bugs, so it would overlook the failure of such a check.
  .refine((run) => run.checks.every((check) => run.bugs.some(({ id }) => id === check.bug)), {
    path: ['checks'],
    message: 'a check belongs to no listed bug',
  });
/** Plain JSON. A merge of several runs is a RunResult too, with several clusters. */
export type RunResult = z.infer<typeof runResultSchema>;

export function noFindings(): Findings {
  return { steps: [], commands: [], comparisons: [], attachments: [], charts: [], notes: [] };
}
