// One Allure result a check. Whatever the run result knows replaces what allure-mocha recorded.
import type { Link, TestResult } from 'allure-js-commons';
import type { CheckResult, RunResult } from '../../helpers/scenario/result.ts';
import { chartSvg } from '../charts/chart.ts';
import { claimName, clusterNamed, isLab, labNotice, lastPassOf, withNested } from '../run-facts.ts';
import { escapeMarkup, oneLine, printable, webLink } from '../text.ts';
import { noAdditions, specStepsName, type Additions } from './additions.ts';
import { attach, historyIdOf, testCaseIdOf, uuidOf, type AttachmentFiles } from './files.ts';
import { allureFindings, plainStep } from './steps.ts';

export interface AllureResults {
  results: Map<CheckResult, TestResult>;
  attachments: AttachmentFiles;
}

/** They describe the machine that ran the suite, or would regroup the checks. */
const droppedLabels = ['host', 'thread', 'package', 'subSuite', '_fallbackTestCaseId'];

function statusDetails(check: CheckResult): TestResult['statusDetails'] {
  if (check.status === 'passed') return {};
  const mismatches = withNested(check).flatMap(({ comparisons }) => comparisons.filter(({ holds }) => !holds));
  const mismatch = check.status === 'failed' ? mismatches[0] : undefined;
  return {
    message: printable([check.reason, lastPassOf(check)].filter(Boolean).join('\n')),
    ...(check.stoppedIn.length > 0 && { trace: printable(`In step: ${check.stoppedIn.join(' > ')}`) }),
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

function correctedResult(check: CheckResult, run: RunResult, added: Additions, files: AttachmentFiles): TestResult {
  const bug = run.bugs.find(({ id }) => id === check.bug) ?? { id: check.bug, title: '', component: 'unknown' };
  const cluster = clusterNamed(run, check.cluster);
  const mark = run.informing.find((informing) => informing.bug === bug.id);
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
    mark && `Informing until ${mark.until}: this bug is shown but does not block.`,
    ...check.notes,
    added.description,
  ];
  const { steps, attachments } = allureFindings(check, files);
  // Charts belong to the check as a whole: inside a collapsed step nobody would find them.
  const charts = withNested(check).flatMap((findings) => findings.charts);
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
    steps: added.steps.length > 0 ? [...steps, { ...plainStep(specStepsName, 'passed'), steps: added.steps }] : steps,
    attachments: [
      ...charts.map((chart) => attach(files, chart.title, 'image/svg+xml', chartSvg(chart))),
      ...attachments,
      ...added.attachments,
    ],
  };
}

export function allureResults(
  run: RunResult,
  additionsTo: (check: CheckResult) => Additions | undefined,
): AllureResults {
  const attachments: AttachmentFiles = new Map();
  const results = new Map<CheckResult, TestResult>();
  const titles = new Map<string, Set<string>>();
  for (const check of run.checks) {
    // Of two checks with one title, Allure would hide the first as a retry.
    const taken = titles.get(historyIdOf(check)) ?? new Set();
    titles.set(historyIdOf(check), taken);
    const distinct = { ...check, title: claimName(check.title, taken) };
    results.set(check, correctedResult(distinct, run, additionsTo(check) ?? noAdditions, attachments));
  }
  return { results, attachments };
}
