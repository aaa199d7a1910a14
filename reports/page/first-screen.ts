// Answers "can this build ship?" in plain HTML, which shows even where scripts may not run.
import type { TestResult } from 'allure-js-commons';
import type { CheckResult, ClusterInfo, RunResult } from '../../helpers/scenario/result.ts';
import { bugStatus, conclude, type BugVerdict, type Verdict } from '../../helpers/scenario/verdict.ts';
import { formatDuration } from '../../helpers/settings/duration.ts';
import { buildsOf, clustersOf, isLab, labNotice, lastPassOf, mixedBuildsPrefix } from '../run-facts.ts';
import { count, escapeMarkup as escape, formatTime, oneLine, shorten, webLink } from '../text.ts';
import { pageIdOf } from './job.ts';

type Results = Map<CheckResult, TestResult>;

const gravity = ['failed', 'broken', 'skipped', 'passed'];

function headline(verdict: Verdict, run: RunResult): string {
  if (verdict.outcome === 'regression') return 'Do not ship: a fixed bug is back';
  if (verdict.outcome === 'inconclusive') return 'Inconclusive: this build is not verified';
  if (verdict.outcome === 'interrupted') return 'Interrupted: this build is not verified';
  if (run.clusters.every(isLab)) return 'Verified on the lab: says nothing about a real build';
  return buildsOf(run).length > 1 ? 'Verified, but not on one build' : 'Verified: nothing here blocks this build';
}

function link(url: string | undefined, text: string): string {
  const href = webLink(url);
  return href ? `<a href="${escape(href)}" target="_blank" rel="noreferrer">${escape(text)}</a>` : escape(text);
}

function list(items: string[]): string {
  return items.length > 0 ? `<ul>${items.map((item) => `<li>${escape(shorten(item, 600))}</li>`).join('')}</ul>` : '';
}

function checkLine(check: CheckResult, alone: boolean, results: Results): string {
  const result = results.get(check);
  const lastPass = lastPassOf(check);
  return `<div class="rv-check">
    <a href="#${result ? pageIdOf(result) : ''}" title="${escape(check.title)}"><span class="rv-status rv-${check.status}">${check.status}</span>${alone ? '' : ` ${escape(check.title)}`}</a>
    ${check.optIn ? '<span class="rv-tag">opt-in</span>' : ''}
    ${check.reason ? `<span class="rv-why">${escape(shorten(oneLine(check.reason), 180))}</span>` : ''}
    ${lastPass ? `<b class="rv-last-pass">${escape(lastPass)}</b>` : ''}
  </div>`;
}

function bugRow(bug: BugVerdict, run: RunResult, clusters: ClusterInfo[], results: Results): string {
  const cells = clusters.map(({ name }) => {
    const checks = run.checks.filter((check) => check.bug === bug.id && check.cluster === name);
    if (checks.length === 0) return '<td class="rv-why">not run</td>';
    // Checks that were skipped for one reason need it said once.
    const alike = checks.every((check) => check.status === 'skipped' && check.reason === checks[0]?.reason);
    const shown = alike ? checks.slice(0, 1) : checks;
    const lines = shown.map((check) => checkLine(check, shown.length === 1, results));
    return `<td data-status="${bugStatus(checks)}">${lines.join('')}</td>`;
  });
  const tags = [
    bug.required && 'required',
    bug.informing && link(bug.informing.link, `informing until ${bug.informing.until}, does not block`),
  ];
  return `<tr><th scope="row"><b>${link(bug.link, bug.id)}</b>
    ${tags.map((tag) => (tag ? `<span class="rv-tag">${tag}</span>` : '')).join(' ')}
    <div>${escape(bug.title)} <span class="rv-why">${escape(bug.component)}</span></div></th>
    <td><span class="rv-status rv-${bug.status}">${bug.status}</span></td>${cells.join('')}</tr>`;
}

function bugTable(verdict: Verdict, run: RunResult, results: Results): string {
  if (verdict.bugs.length === 0) return '';
  const clusters = clustersOf(run);
  const mixed = buildsOf(run).length > 1;
  const columns = clusters.map(
    ({ name, platform, version }) =>
      `<th scope="col">${escape(name)} <span class="rv-why">${escape(mixed ? `${platform}, ${version}` : platform)}</span></th>`,
  );
  const rank = (bug: BugVerdict): number => gravity.indexOf(bug.status) + (bug.informing ? gravity.length : 0);
  const rows = verdict.bugs.toSorted((a, b) => rank(a) - rank(b)).map((bug) => bugRow(bug, run, clusters, results));
  return `<div class="rv-table"><table style="min-width:${400 + clusters.length * 180}px">
    <thead><tr><th scope="col">Bug</th><th scope="col">Overall</th>${columns.join('')}</tr></thead>
    <tbody>${rows.join('')}</tbody></table></div>`;
}

export function firstScreen(run: RunResult, results: Results): string {
  const verdict = conclude(run);
  const builds = buildsOf(run);
  const passed = verdict.bugs.filter(({ status }) => status === 'passed').length;
  const names = run.clusters.length > 1 ? `${run.clusters.length} clusters` : 'Cluster';
  const facts = [
    `${builds.length > 1 ? 'Builds' : 'Build'} <b>${escape(builds.join(', ') || 'unknown')}</b>`,
    `${passed} of ${count(verdict.bugs.length, 'bug')} verified`,
    run.restored ? run.clusters.length > 0 && `${names} restored` : '<b class="rv-alarm">Not restored</b>',
    `${formatTime(run.startMs)}, ${formatDuration(run.durationMs)}`,
    `Exit code ${verdict.exitCode}`,
  ];
  const notices = [
    ...run.warnings.filter((text) => text.startsWith(mixedBuildsPrefix)),
    ...(run.clusters.some(isLab) ? [labNotice] : []),
  ];
  const warnings = run.warnings.filter((text) => !notices.includes(text));
  return `<nav id="rv-back"><a href="#">← Verdict</a> ${escape(headline(verdict, run))}</nav>
  <section id="rv-summary">
    <header class="rv-verdict rv-${verdict.outcome}">
      <h1>${headline(verdict, run)}</h1>
      <p>${facts.map((fact) => (fact ? `<span>${fact}</span>` : '')).join('')}</p>
      ${list(verdict.reasons)}
    </header>
    ${notices.map((text) => `<p class="rv-notice">${escape(text)}</p>`).join('')}
    ${bugTable(verdict, run, results)}
    ${warnings.length > 0 ? `<h2>Warnings</h2>${list(warnings)}` : ''}
  </section>`;
}
