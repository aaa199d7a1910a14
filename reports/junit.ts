import { create } from 'xmlbuilder2';
import type { CheckResult, RunResult, Status } from '../core/scenario/result.ts';
import { conclude, groupBy } from '../core/scenario/verdict.ts';
import type { Settings } from '../core/settings/schema.ts';
import {
  placeOf,
  attemptsLine,
  buildsOf,
  checkKey,
  clustersOf,
  informingLine,
  isAsFound,
  isLab,
  isTroubled,
  labNotice,
  permanentChangeLines,
  repeatsOf,
  trendLine,
  warningsOf,
} from './run-facts.ts';
import { oneLine, printable } from './text.ts';

export type JunitOptions = Settings['junit'];

type Element = ReturnType<typeof create>;

const elementOf = { failed: 'failure', broken: 'error', skipped: 'skipped' } as const;

// xmlbuilder2 leaves alone what looks like an entity, so a literal `&lt;` would be read back as `<`.
const text = (value: string): string => printable(value).replaceAll('&', '&amp;');
const attribute = (value: string): string => text(oneLine(value));
const seconds = (ms: number): string => (ms / 1000).toFixed(3);

/** Sippy follows a case by its name, so this one is there on green nights too. */
const wholeRunCase = '[Jira:"reverify"] the run finishes, covers what is required and restores the cluster';

function totals(cases: Pick<CheckResult, 'status' | 'durationMs'>[]): Record<string, string | number> {
  const having = (status: Status): number => cases.filter((each) => each.status === status).length;
  const time = seconds(cases.reduce((sumMs, each) => sumMs + each.durationMs, 0));
  return {
    tests: cases.length,
    failures: having('failed'),
    errors: having('broken'),
    skipped: having('skipped'),
    time,
  };
}

function explanation(check: CheckResult): (string | undefined)[] {
  const place = placeOf(check);
  return [check.reason, place, check.lastPass];
}

function addLines(parent: Element, tag: string, lines: (string | undefined)[]): void {
  if (lines.some(Boolean)) parent.ele(tag).txt(text(lines.filter(Boolean).join('\n')));
}

function componentsOf(run: RunResult): (bug: string) => string {
  const components = new Map(run.bugs.map(({ id, component }) => [id, component]));
  return (bug) => components.get(bug) ?? bug;
}

function addSuite(root: Element, name: string, counts: object, run: RunResult, facts: object): Element {
  const timestamp = new Date(run.startMs).toISOString().slice(0, 19);
  const suite = root.ele('testsuite', { name: attribute(name), ...counts, timestamp });
  const properties = suite.ele('properties');
  for (const [key, value] of Object.entries({ ...facts, restored: isAsFound(run) })) {
    properties.ele('property', { name: key, value: attribute(String(value)) });
  }
  return suite;
}

/** One suite a cluster and one case a check. What else keeps the gate shut is in the properties and system-err. */
function addPlainSuites(root: Element, run: RunResult): void {
  const { exitCode, outcome, reasons } = conclude(run);
  const clusters = clustersOf(run);
  const checksOn = groupBy(run.checks, ({ cluster }) => cluster);
  const componentOf = componentsOf(run);
  root.att(totals(run.checks));
  // Without any cluster, an empty suite still carries the reasons.
  for (const cluster of clusters.length > 0 ? clusters : [undefined]) {
    const checks = (cluster && checksOn.get(cluster.name)) ?? [];
    const suite = addSuite(root, cluster?.name ?? 'reverify', totals(checks), run, {
      ...(cluster && { build: cluster.version, platform: cluster.platform }),
      ...(cluster && isLab(cluster) && { notice: labNotice }),
      outcome,
      exitCode,
    });
    for (const check of checks) {
      const testCase = suite.ele('testcase', {
        name: attribute(checkKey(check)),
        classname: attribute(componentOf(check.bug)),
        time: seconds(check.durationMs),
      });
      if (check.status !== 'passed') {
        testCase
          .ele(elementOf[check.status], { message: attribute(check.reason) })
          .txt(text(explanation(check).filter(Boolean).join('\n')));
      }
      addLines(testCase, 'system-out', [informingLine(check, run), repeatsOf(check) && attemptsLine(check)]);
    }
    addLines(suite, 'system-out', [...warningsOf(run), ...permanentChangeLines(run)]);
    addLines(suite, 'system-err', reasons);
  }
}

/**
 * Sippy takes an `<error>` for a success, and a name that both passes and fails for a flake, which does not block.
 * So a check has one case for all clusters and attempts, with the worst of their results.
 */
function addSippySuite(root: Element, run: RunResult, suiteName: string): void {
  const { exitCode, outcome, reasons, reasonsBesideChecks } = conclude(run);
  const clusters = clustersOf(run);
  const componentOf = componentsOf(run);
  const cases = [...groupBy(run.checks, checkKey).values()].map((results) => {
    const having = (status: Status): CheckResult | undefined => results.find((check) => check.status === status);
    const check = having('failed') ?? having('broken') ?? having('passed') ?? results[0];
    return { results, check, status: isTroubled(check) ? 'failed' : check.status, durationMs: check.durationMs };
  });
  const counts = totals([...cases, { status: reasonsBesideChecks.length > 0 ? 'failed' : 'passed', durationMs: 0 }]);
  root.att(counts);
  const suite = addSuite(root, suiteName, counts, run, {
    build: buildsOf(run).join(', '),
    platform: [...new Set(clusters.map(({ platform }) => platform))].join(', '),
    ...(clusters.some(isLab) && { notice: labNotice }),
    outcome,
    exitCode,
  });

  for (const { results, check } of cases) {
    const blocks = results.some((each) => isTroubled(each) && !informingLine(each, run));
    const informing = blocks ? undefined : informingLine(check, run);
    const testCase = suite.ele('testcase', {
      name: attribute(`[Jira:"${componentOf(check.bug).replace(/["[\]]/g, '')}"] ${checkKey(check)}`),
      classname: attribute(componentOf(check.bug)),
      time: seconds(check.durationMs),
      lifecycle: informing ? 'informing' : 'blocking',
    });
    if (check.status === 'skipped') testCase.ele('skipped', { message: attribute(check.reason) });
    if (isTroubled(check)) {
      const lines = results
        .filter(isTroubled)
        .flatMap((each) => [`On ${each.cluster}: ${each.status}.`, ...explanation(each), trendLine(each)]);
      testCase
        .ele('failure', { message: attribute(`${check.status}${check.flaky ? ' (flaky)' : ''}: ${check.reason}`) })
        .txt(text(lines.filter(Boolean).join('\n')));
    }
    const attempts = results.map((each) => attemptsLine(each) && `On ${each.cluster}: ${attemptsLine(each)}`);
    addLines(testCase, 'system-out', [informing, ...attempts]);
  }

  const wholeRun = suite.ele('testcase', {
    name: wholeRunCase,
    classname: 'reverify',
    time: seconds(0),
    lifecycle: 'blocking',
  });
  const [firstReason] = reasonsBesideChecks;
  if (firstReason) {
    wholeRun
      .ele('failure', { message: attribute(`${run.interruptedBy ? 'interrupted' : 'inconclusive'}: ${firstReason}`) })
      .txt(text(reasonsBesideChecks.join('\n')));
  }
  addLines(suite, 'system-out', [...warningsOf(run), ...permanentChangeLines(run)]);
  addLines(suite, 'system-err', reasons);
}

export function junitFile(run: RunResult, options?: JunitOptions): string {
  const root = create({ version: '1.0', encoding: 'UTF-8' }).ele('testsuites', { name: 'reverify' });
  if (options?.style === 'openshift-ci') addSippySuite(root, run, options.suite);
  else addPlainSuites(root, run);
  return `${root.end({ prettyPrint: true })}\n`;
}
