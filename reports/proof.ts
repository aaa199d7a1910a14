import type { Check } from '../core/run/catalog.ts';
import type { CheckResult, RunResult } from '../core/scenario/result.ts';
import { forTerminal } from './console-progress.ts';

/** One run on one cluster, and how the cluster differed afterwards. */
export type Trial = { run: RunResult; changes: string[] } | { trouble: string };

export interface Sides {
  healthy: Trial;
  withBug: Trial;
  /** What has the bug: a real build or a model, and which. */
  redFrom: string;
}

export interface Proof {
  check: Check;
  healthy: string;
  withBug: string;
  redFrom: string;
  restored: boolean;
  /** Empty when the check is proven. */
  objections: string[];
}

export function resultOf(check: Check, trial: Trial): Pick<CheckResult, 'status' | 'reason' | 'stoppedIn'> {
  if ('trouble' in trial) return { status: 'broken', reason: trial.trouble, stoppedIn: [] };
  const found = trial.run.checks.find(({ bug, title }) => bug === check.bug.id && title === check.title);
  return found ?? { status: 'broken', reason: 'It is missing from the run.', stoppedIn: [] };
}

/** A lab that the user has started may owe its bug to its release or to a fault, so it is not called a real build. */
export function redFromCluster(trial: Trial): string {
  const version = ('run' in trial && trial.run.clusters[0]?.version) || 'unknown';
  return version.endsWith('-lab') ? `your lab: ${version}` : `real build: ${version}`;
}

function leftoversOf({ problems }: RunResult): string[] {
  const named = problems.filter(({ kind }) => kind === 'cleanup' || kind === 'left-behind').map(({ text }) => text);
  return named.length > 0 ? named : ['its ledger'];
}

/** A check is proven if it passes without its bug, fails with it in the step meant to catch it, and leaves nothing behind. */
export function judgeProof(check: Check, sides: Sides | undefined): Proof {
  if (!sides) {
    const objection = `The lab has no fault named ${check.bug.id}. Name a release that has the bug in brokenKubernetes, or two clusters with --broken and --fixed.`;
    return { check, healthy: '-', withBug: '-', redFrom: '-', restored: true, objections: [objection] };
  }
  const { healthy, withBug, redFrom } = sides;
  const [good, bad] = [resultOf(check, healthy), resultOf(check, withBug)];
  const trials = [healthy, withBug].filter((trial) => 'run' in trial);
  const isPermanent = ({ permanentChanges = [] }: RunResult): boolean => permanentChanges.length > 0;
  // A bug that declares permanent changes has labs of its own, so their differences hide no other bug's.
  const isDeclared = check.bug.checks.some(({ permanent }) => permanent);
  const leftBehind = trials.flatMap(({ run, changes }) => [
    ...(run.restored ? [] : leftoversOf(run)),
    ...(isDeclared && isPermanent(run) ? [] : changes),
  ]);

  const objections = [
    good.status !== 'passed' && `Without its bug it is ${good.status}: ${good.reason}`,
    bad.status !== 'failed' && `With its bug it is ${bad.status}. ${bad.reason}`,
    !check.caughtBy && 'It does not say in caughtBy which step catches the bug.',
    bad.status === 'failed' &&
      check.caughtBy &&
      !bad.stoppedIn.includes(check.caughtBy) &&
      `With its bug it fails in "${bad.stoppedIn.at(-1) ?? 'no step'}", not in "${check.caughtBy}": ${bad.reason}`,
    ...leftBehind.map((change) => `Not restored: ${change}`),
  ].filter((objection) => typeof objection === 'string' && objection !== '') as string[];
  return {
    check,
    healthy: good.status,
    withBug: bad.status,
    redFrom: bad.status === 'failed' ? redFrom : '-',
    restored: leftBehind.length === 0 && !trials.some(({ run }) => isPermanent(run)),
    objections,
  };
}

export function formatProof(proofs: Proof[]): string {
  const header = ['bug', 'check', 'healthy', 'with bug', 'red from', 'restored', 'proof'];
  const rows = proofs.map(({ check, healthy, withBug, redFrom, restored, objections }) => [
    check.bug.id,
    check.title,
    healthy,
    withBug,
    redFrom,
    restored ? 'yes' : 'no',
    objections.length === 0 ? 'holds' : 'FAILS',
  ]);
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0)));
  const table = [header, ...rows].map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  const objections = proofs.flatMap(({ check, objections: all }) =>
    all.map((objection) => `${check.bug.id} ${check.title}: ${objection}`),
  );
  const proven = proofs.filter((proof) => proof.objections.length === 0).length;
  return forTerminal(['', ...table, '', ...objections, `${proven} of ${proofs.length} checks are proven.`].join('\n'));
}
