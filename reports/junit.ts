import { create } from 'xmlbuilder2';
import type { CheckResult, RunResult, Status } from '../helpers/scenario/result.ts';
import { conclude } from '../helpers/scenario/verdict.ts';
import { clustersOf, isLab, labNotice, lastPassOf } from './run-facts.ts';
import { oneLine, printable } from './text.ts';

type Element = ReturnType<typeof create>;

const elementOf = { failed: 'failure', broken: 'error', skipped: 'skipped' } as const;

// xmlbuilder2 leaves alone what looks like an entity, so a literal `&lt;` would be read back as `<`.
const text = (value: string): string => printable(value).replaceAll('&', '&amp;');
const attribute = (value: string): string => text(oneLine(value));
const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function totals(checks: CheckResult[]): Record<string, string | number> {
  const having = (status: Status): number => checks.filter((check) => check.status === status).length;
  const time = seconds(checks.reduce((sumMs, check) => sumMs + check.durationMs, 0));
  return {
    tests: checks.length,
    failures: having('failed'),
    errors: having('broken'),
    skipped: having('skipped'),
    time,
  };
}

function addCase(suite: Element, check: CheckResult, run: RunResult): void {
  const testCase = suite.ele('testcase', {
    name: attribute(`${check.bug} ${check.title}`),
    classname: attribute(run.bugs.find((bug) => bug.id === check.bug)?.component ?? check.bug),
    time: seconds(check.durationMs),
  });
  if (check.status !== 'passed') {
    const place = check.stoppedIn.length > 0 ? `In step: ${check.stoppedIn.join(' > ')}` : undefined;
    testCase
      .ele(elementOf[check.status], { message: attribute(check.reason) })
      .txt(text([check.reason, place, lastPassOf(check)].filter(Boolean).join('\n')));
  }
  const mark = run.informing.find(({ bug }) => bug === check.bug);
  if (mark) testCase.ele('system-out').txt(text(`Informing until ${mark.until}, so it does not block: ${mark.link}`));
}

/** One suite a cluster and one case a check. What else keeps the gate shut is in the properties and system-err. */
export function junitFile(run: RunResult): string {
  const { exitCode, outcome, reasons } = conclude(run);
  const root = create({ version: '1.0', encoding: 'UTF-8' }).ele('testsuites', {
    name: 'reverify',
    ...totals(run.checks),
  });
  const clusters = clustersOf(run);
  // Without any cluster, an empty suite still carries the reasons.
  for (const cluster of clusters.length > 0 ? clusters : [undefined]) {
    const checks = run.checks.filter((check) => check.cluster === cluster?.name);
    const suite = root.ele('testsuite', {
      name: attribute(cluster?.name ?? 'reverify'),
      ...totals(checks),
      timestamp: new Date(run.startMs).toISOString().slice(0, 19),
    });
    const properties = suite.ele('properties');
    const facts = {
      ...(cluster && { build: cluster.version, platform: cluster.platform }),
      ...(cluster && isLab(cluster) && { notice: labNotice }),
      outcome,
      exitCode,
      restored: run.restored,
    };
    for (const [name, value] of Object.entries(facts)) {
      properties.ele('property', { name, value: attribute(String(value)) });
    }
    for (const check of checks) addCase(suite, check, run);
    if (run.warnings.length > 0) suite.ele('system-out').txt(text(run.warnings.join('\n')));
    if (reasons.length > 0) suite.ele('system-err').txt(text(reasons.join('\n')));
  }
  return `${root.end({ prettyPrint: true })}\n`;
}
