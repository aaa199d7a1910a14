// One Allure result a check. Whatever the run result knows replaces what allure-mocha recorded.
import type { Link, TestResult } from 'allure-js-commons';
import type { Attempt, CheckResult, Comparison, InformingBug, RunResult } from '../../core/scenario/result.ts';
import { entryFor } from '../../core/scenario/informing.ts';
import { chartSvg } from '../charts/chart.ts';
import { allCommands, commandScript } from '../commands.ts';
import { toRepeat } from '../repeat.ts';
import {
  attemptsLine,
  claimName,
  clusterNamed,
  isLab,
  labNotice,
  placeOf,
  repeatsOf,
  trendLine,
  withNested,
} from '../run-facts.ts';
import { escapeMarkup, md5, oneLine, printable, webLink } from '../text.ts';
import { noAdditions, type Additions } from './additions.ts';
import { attach, historyIdOf, testCaseIdOf, uuidOf, withOwnFiles, type AttachmentFiles } from './files.ts';
import { allureFindings, plainStep } from './steps.ts';

export interface AllureResults {
  /** By check, and by each of its attempts that Allure shows as a retry. */
  results: Map<Attempt, TestResult>;
  attachments: AttachmentFiles;
}

type AdditionsTo = (check: CheckResult) => Additions | undefined;
type TimedResult = TestResult & { start: number; stop: number };

/** They describe the machine that ran the suite, or would regroup the checks. */
const droppedLabels = ['host', 'thread', 'package', 'subSuite', '_fallbackTestCaseId'];

/** The comparison that a failed check stopped at. */
export function firstMismatch(check: CheckResult): Comparison | undefined {
  if (check.status !== 'failed') return undefined;
  return withNested(check)
    .flatMap(({ comparisons }) => comparisons)
    .find(({ holds }) => !holds);
}

function statusDetails(check: CheckResult): TestResult['statusDetails'] {
  if (check.status === 'passed') return {};
  const mismatch = firstMismatch(check);
  const flaky = check.flaky && 'Flaky: it passed in another attempt, and still counts as failed.';
  return {
    message: printable(
      [check.reason, flaky, repeatsOf(check) && attemptsLine(check), trendLine(check)].filter(Boolean).join('\n'),
    ),
    ...(check.flaky && { flaky: true }),
    ...(placeOf(check) && { trace: printable(placeOf(check) ?? '') }),
    ...(mismatch && { expected: printable(mismatch.expected), actual: printable(mismatch.actual) }),
  };
}

function safeLinks(links: (Omit<Link, 'url'> & { url?: string })[]): Link[] {
  const byUrl = new Map<string, Link>();
  for (const link of links) {
    const url = webLink(link.url);
    if (url && !byUrl.has(url)) byUrl.set(url, { ...link, url });
  }
  return [...byUrl.values()];
}

function correctedResult(
  check: CheckResult,
  run: RunResult,
  added: Additions,
  files: AttachmentFiles,
  mark?: InformingBug,
): TimedResult {
  const bug = run.bugs.find(({ id }) => id === check.bug) ?? { id: check.bug, title: '', component: 'unknown' };
  const cluster = clusterNamed(run, check.cluster);
  const suite = oneLine(`${bug.id} ${bug.title}`);
  const labels = {
    parentSuite: bug.component,
    suite,
    bug: bug.id,
    component: bug.component,
    cluster: cluster.name,
    build: cluster.version,
    gate: mark ? 'informing' : 'blocking',
  };
  const parameters = { cluster: cluster.name, build: cluster.version, platform: cluster.platform };
  const paragraphs = [
    `${suite} (${bug.component})`,
    isLab(cluster) && labNotice,
    mark && `Informing until ${mark.until}: this check is shown but does not block.`,
    check.lastPass,
    ...check.notes,
    added.description,
  ];
  const { steps, attachments } = allureFindings(check, files);
  // Charts belong to the check as a whole: inside a collapsed step nobody would find them.
  const charts = withNested(check).flatMap((findings) => findings.charts);
  const script = commandScript(allCommands(toRepeat(check)));
  for (const [name, content] of added.files) files.set(name, content);

  return {
    ...plainStep(check.title, check.status),
    uuid: uuidOf(check),
    testCaseId: testCaseIdOf(check),
    historyId: historyIdOf(check),
    fullName: oneLine(`${bug.id} ${check.title}`),
    titlePath: [oneLine(bug.component), suite],
    statusDetails: statusDetails(check),
    start: Math.round(check.startMs || run.startMs),
    stop: Math.round((check.startMs || run.startMs) + check.durationMs),
    description: added.description,
    descriptionHtml: paragraphs.map((text) => (text ? `<p>${escapeMarkup(text)}</p>` : '')).join(''),
    labels: [
      ...Object.entries(labels).map(([name, value]) => ({ name, value: oneLine(value) })),
      ...added.labels.filter(({ name }) => !(name in labels) && !droppedLabels.includes(name)),
    ],
    links: safeLinks([
      { type: 'issue', name: bug.id, url: bug.link },
      { name: 'Why it is informing', url: mark?.link },
      ...added.links,
    ]),
    // Allure splits a test's history by each parameter that is not excluded.
    parameters: [
      ...Object.entries(parameters).map(([name, value]) => ({
        name,
        value: oneLine(value),
        excluded: name !== 'cluster',
      })),
      ...added.parameters.filter(({ name }) => !(name in parameters)).map((own) => ({ ...own, excluded: true })),
    ],
    steps:
      added.steps.length > 0 ? [...steps, { ...plainStep('Added by the spec', 'passed'), steps: added.steps }] : steps,
    attachments: [
      ...charts.map((chart) => attach(files, chart.title, 'image/svg+xml', chartSvg(chart))),
      ...(script ? [attach(files, 'All commands', 'text/plain', script)] : []),
      ...attachments,
      ...added.attachments,
    ],
  };
}

/** The attempts that the check's own result does not already show as the last one. */
function retriesOf({ attempts = [], startMs, status }: CheckResult): Attempt[] {
  const last = attempts.at(-1);
  return last?.startMs === startMs && last.status === status ? attempts.slice(0, -1) : attempts;
}

/**
 * The results and attachments of one check. Of `run` it reads only the start, the bugs, the clusters and the informing
 * marks. `title` is the one from `allureTitles`.
 */
export function allureResultsOf(
  check: CheckResult,
  run: RunResult,
  additionsTo: AdditionsTo,
  title = check.title,
): AllureResults {
  const attachments: AttachmentFiles = new Map();
  const resultOf = (attempt: Attempt, uuid?: string): TimedResult => {
    const files: AttachmentFiles = new Map();
    const added = additionsTo(attempt) ?? noAdditions;
    const result = correctedResult(
      { ...attempt, title, cluster: check.cluster },
      run,
      added,
      files,
      entryFor(run.informing, attempt),
    );
    return withOwnFiles({ ...result, uuid: uuid ?? result.uuid }, files, attachments);
  };
  const own = resultOf(check);
  const results = new Map<Attempt, TestResult>([[check, own]]);
  for (const [index, attempt] of retriesOf(check).entries()) {
    const retry = resultOf(attempt, `reverify-${md5(`${own.uuid} ${index}`)}`);
    results.set(attempt, retry);
    // Allure takes the latest result for the check's, and would show a flaky check as passed.
    const lateMs = Math.max(0, retry.start + 1 - own.start);
    own.start += lateMs;
    own.stop += lateMs;
  }
  return { results, attachments };
}

/** Of two checks with one title, Allure would hide the first as a retry, so the second gets a number. */
export function allureTitles(checks: CheckResult[]): Map<CheckResult, string> {
  const taken = new Map<string, Set<string>>();
  return new Map(
    checks.map((check) => {
      const id = historyIdOf(check);
      const titles = taken.get(id) ?? new Set();
      taken.set(id, titles);
      return [check, claimName(check.title, titles)];
    }),
  );
}

export function allureResults(run: RunResult, additionsTo: AdditionsTo): AllureResults {
  const each = [...allureTitles(run.checks)].map(([check, title]) => allureResultsOf(check, run, additionsTo, title));
  return {
    results: new Map(each.flatMap(({ results }) => [...results])),
    attachments: new Map(each.flatMap(({ attachments }) => [...attachments])),
  };
}
