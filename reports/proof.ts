import type { Check } from '../helpers/run/catalog.ts';
import type { CheckResult, RunResult } from '../helpers/scenario/result.ts';
import { forTerminal } from './console-progress.ts';

/** One run on one lab, and how the cluster differed afterwards. */
export type Trial = { run: RunResult; changes: string[] } | { trouble: string };

interface Proof {
  check: Check;
  healthy: string;
  withBug: string;
  restored: boolean;
  /** Empty when the check is proven. */
  objections: string[];
}

/** A check is proven if it passes without its bug, fails with it in the step meant to catch it, and leaves nothing behind. */
export function judgeProof(check: Check, healthy: Trial | undefined, withBug: Trial | undefined): Proof {
  if (!healthy || !withBug)
    return {
      check,
      healthy: '-',
      withBug: '-',
      restored: true,
      objections: [`The lab has no fault named ${check.bug.id}.`],
    };
  const resultIn = (trial: Trial): Pick<CheckResult, 'status' | 'reason' | 'stoppedIn'> =>
    ('run' in trial
      ? trial.run.checks.find(({ bug, title }) => bug === check.bug.id && title === check.title)
      : undefined) ?? {
      status: 'broken',
      reason: 'trouble' in trial ? trial.trouble : 'It is missing from the run.',
      stoppedIn: [],
    };
  const [good, bad] = [resultIn(healthy), resultIn(withBug)];
  const leftBehind = [healthy, withBug].flatMap((trial) =>
    'run' in trial ? [...(trial.run.restored ? [] : ['its ledger']), ...trial.changes] : [],
  );

  const objections = [
    good.status !== 'passed' && `On a healthy lab it is ${good.status}: ${good.reason}`,
    bad.status !== 'failed' && `With its bug it is ${bad.status}. ${bad.reason}`,
    !check.caughtBy && 'It does not say in caughtBy which step catches the bug.',
    bad.status === 'failed' &&
      check.caughtBy &&
      !bad.stoppedIn.includes(check.caughtBy) &&
      `With its bug it fails in "${bad.stoppedIn.at(-1) ?? 'no step'}", not in "${check.caughtBy}": ${bad.reason}`,
    ...leftBehind.map((change) => `Not restored: ${change}`),
  ].filter((objection) => typeof objection === 'string' && objection !== '') as string[];
  return { check, healthy: good.status, withBug: bad.status, restored: leftBehind.length === 0, objections };
}

export function formatProof(proofs: Proof[]): string {
  const header = ['bug', 'check', 'healthy', 'with bug', 'restored', 'proof'];
  const rows = proofs.map(({ check, healthy, withBug, restored, objections }) => [
    check.bug.id,
    check.title,
    healthy,
    withBug,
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
