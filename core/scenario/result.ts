// The one run result. Everything that a run prints or writes is derived from these types.

export const statuses = ['passed', 'failed', 'broken', 'skipped'] as const;
export type Status = (typeof statuses)[number];

export interface BugInfo {
  /** Canonical spelling, such as `BZ-1779348`. */
  id: string;
  title: string;
  component: string;
  link?: string;
}

export interface ClusterInfo {
  name: string;
  /** The build, or `unknown` when the cluster could not be identified. */
  version: string;
  platform: string;
  topology: string;
  server: string;
}

export interface Command {
  /** `ran`: this very command was executed. `equivalent`: it would repeat an API call that the run made. */
  origin: 'ran' | 'equivalent';
  /** Ready for a POSIX shell; may span lines. */
  text: string;
}

export interface Comparison {
  subject: string;
  expected: string;
  actual: string;
  holds: boolean;
}

export interface Attachment {
  name: string;
  mediaType: 'text/plain' | 'application/json' | 'application/yaml';
  content: string;
  /** The few lines worth pasting into a bug comment. */
  excerpt?: string;
}

/** One row per subject, each a sequence of states. Times are epoch milliseconds. */
export interface TimelineChart {
  type: 'timeline';
  title: string;
  rows: { label: string; spans: { state: string; startMs: number; endMs: number }[] }[];
}

/** Values that hold until their next point, and vertical marks such as a threshold. Times are epoch milliseconds. */
export interface StepChart {
  type: 'steps';
  title: string;
  unit: string;
  endMs: number;
  series: { name: string; points: { atMs: number; value: number }[] }[];
  marks: { label: string; atMs: number }[];
}

export type Chart = TimelineChart | StepChart;

/** What was recorded directly inside a step, or inside a check but outside any step. */
export interface Findings {
  steps: StepResult[];
  commands: Command[];
  comparisons: Comparison[];
  attachments: Attachment[];
  charts: Chart[];
  /** Sentences for the reader: a measured figure, a limit of the check. */
  notes: string[];
}

export interface StepResult extends Findings {
  name: string;
  /** Only the steps that reverify itself adds have one. */
  role?: 'cleanup' | 'evidence' | 'alone';
  status: Status;
  startMs: number;
  durationMs: number;
}

export interface CheckResult extends Findings {
  /** The id of the bug. */
  bug: string;
  /** Stable: never holds a value of this run. */
  title: string;
  /** The name of the cluster. */
  cluster: string;
  /** An opt-in check that was skipped does not keep its bug from passing. */
  optIn: boolean;
  status: Status;
  /** Why it failed, broke or was skipped; may span lines. Empty for a pass. */
  reason: string;
  /** The names of the steps in which it failed or broke, outermost first. */
  stoppedIn: string[];
  startMs: number;
  durationMs: number;
  /** Where there were several on this cluster and build: every attempt, oldest first. The check is what they add up to. */
  attempts?: Attempt[];
  /** It failed, and passed in a later attempt. Its status stays `failed`. */
  flaky?: boolean;
  /** For a check that failed or broke, where there is a history. */
  trend?: Trend;
}

export type Attempt = Omit<CheckResult, 'attempts' | 'flaky' | 'trend'>;

/** What earlier builds say about a check that does not pass. */
export interface Trend {
  /** It did not pass the time before either. Otherwise it is new. */
  standing: boolean;
  lastGoodBuild?: string;
  firstBadBuild: string;
  /** How often it has gone from passing to not passing, or back. */
  flips: number;
}

/** A stretch in which an operator, node or pool was not as the run found it, and which the run does not account for. */
export interface ClusterChange {
  cluster: string;
  /** Such as `ClusterOperator ingress`. */
  subject: string;
  /** A word or two, such as `unavailable`. */
  state: string;
  /** What the object itself says. */
  detail: string;
  startMs: number;
  /** Absent if it lasted to the end of the run. */
  endMs?: number;
  /** It began while a check was disturbing the cluster in a way that may have caused it. */
  inDoubt?: boolean;
}

export interface InformingBug {
  bug: string;
  link: string;
  /** The last day, as YYYY-MM-DD, on which the bug does not block. */
  until: string;
}

/** Plain JSON. A merge of several runs is a RunResult too, with several clusters. */
export interface RunResult {
  startMs: number;
  durationMs: number;
  /** False in what is written while the run is still going. */
  finished: boolean;
  interruptedBy?: 'SIGINT' | 'SIGTERM';
  clusters: ClusterInfo[];
  /** Every selected bug. */
  bugs: BugInfo[];
  /** Every selected check; one that has not run yet is `broken` and says so. */
  checks: CheckResult[];
  /** Ids of the bugs that must pass. */
  required: string[];
  /** Bugs that are shown but do not block. Holds only marks that had not expired when the run began. */
  informing: InformingBug[];
  /** All that can be undone is undone. */
  restored: boolean;
  /** The writes that `--disposable` let through, and that nothing undoes. */
  permanentChanges?: string[];
  /** What keeps the run from being conclusive besides its checks: unreachable, locked, leftovers, a missing run. */
  problems: string[];
  /** Worth knowing, without bearing on the verdict. */
  warnings: string[];
  clusterChanges?: ClusterChange[];
}

export function noFindings(): Findings {
  return { steps: [], commands: [], comparisons: [], attachments: [], charts: [], notes: [] };
}
