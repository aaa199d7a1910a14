// Answers "can this build ship?" in plain HTML, which shows even where scripts may not run.
import { listSome } from '../../../core/scenario/outcomes.ts';
import type { RunResult } from '../../../core/scenario/result.ts';
import { groupBy, type Verdict } from '../../../core/scenario/verdict.ts';
import { formatDuration } from '../../../core/settings/duration.ts';
import type { AllureResults } from '../../allure/results.ts';
import type { HistoryEntry } from '../../history/history.ts';
import { buildsOf, clustersOf, isLab, labNotice, mixedBuilds, needlessEntries } from '../../run-facts.ts';
import { count, formatTime } from '../../text.ts';
import { pageIdOf } from '../job.ts';
import { markup, type Markup } from '../markup.ts';
import { cards, isNew, needsAttention } from './attention.ts';
import type { Bug, Screen } from './parts.ts';
import { byComponent, bySkipReason } from './rows.ts';
import { clusterTimeline } from './timeline.ts';

const mostWarningsOpen = 5;

/** Holds no text from a cluster. */
export function headline(run: RunResult, { outcome }: Verdict): string {
  if (outcome === 'regression') return 'Do not ship: a fixed bug is back';
  if (outcome === 'inconclusive') return 'Inconclusive: this build is not verified';
  if (outcome === 'interrupted') return 'Interrupted: this build is not verified';
  if (run.clusters.every(isLab)) return 'Verified on the lab: says nothing about a real build';
  return buildsOf(run).length > 1 ? 'Verified, but not on one build' : 'Verified: nothing here blocks this build';
}

function list(items: string[]): Markup | false {
  return items.length > 0 && markup`<ul class="sentences">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

function section(id: string, heading: string, content: Markup[]): Markup | false {
  return content.length > 0 && markup`<section id="${id}"><h2>${heading}</h2>${content}</section>`;
}

function tally(bugs: Bug[]): Markup[] {
  const troubled = (status: string): Bug[] => bugs.filter((bug) => bug.status === status && !bug.informing);
  const entry = (tone: string, own: Bug[], words: string): Markup[] => {
    const fresh = own.filter(isNew).length;
    return own.length > 0
      ? [markup`<span><b class="ink ${tone}">${own.length}</b> ${words}${fresh > 0 && ` (${fresh} new)`}</span>`]
      : [];
  };
  const informing = bugs.filter(({ informing, status }) => informing && (status === 'failed' || status === 'broken'));
  const passed = bugs.filter(({ status }) => status === 'passed');
  return [
    ...entry('failed', troubled('failed'), 'failed'),
    ...entry('broken', troubled('broken'), 'could not be verified'),
    ...entry('skipped', informing, 'informing'),
    markup`<span><b class="ink passed">${passed.length}</b> of ${count(bugs.length, 'bug')} verified</span>`,
    ...entry(
      'skipped',
      bugs.filter(({ status }) => status === 'skipped'),
      'skipped',
    ),
  ];
}

function header(run: RunResult, verdict: Verdict, bugs: Bug[]): Markup {
  const builds = buildsOf(run);
  const names = run.clusters.map(({ name }) => name);
  const restored = run.permanentChanges?.length ? markup`<b class="tag warm">Changed permanently</b>` : 'Restored';
  const facts = [
    markup`${builds.length > 1 ? 'Builds' : 'Build'} <b>${builds.join(', ') || 'unknown'}</b>`,
    names.length > 0 && markup`${names.length > 1 ? 'Clusters' : 'Cluster'} <b>${listSome(names, 6)}</b>`,
    run.restored ? names.length > 0 && restored : markup`<b class="tag loud">Not restored</b>`,
    `${formatTime(run.startMs)}, ${formatDuration(run.durationMs)}`,
    `Exit code ${verdict.exitCode}`,
  ];
  return markup`<header class="${verdict.outcome}">
    <h1>${headline(run, verdict)}</h1>
    <p class="facts tally">${tally(bugs)}</p>
    <p class="facts">${facts.map((fact) => fact && markup`<span>${fact}</span>`)}</p>
    ${list(verdict.reasonsBesideChecks)}
    <nav><a href="#/">Allure report</a> <a href="#charts">Trends</a></nav>
  </header>`;
}

/** Allure's trends and history give only dates, so this says which build each date stands for. */
function earlierReports(past: HistoryEntry[]): Markup | false {
  const lines = past.toReversed().map(({ startMs, checks }) => {
    const builds = [...new Set(checks.map(({ build }) => build))].join(', ');
    const counts = [...groupBy(checks, ({ status }) => status)].map(([status, own]) => `${own.length} ${status}`);
    return `${formatTime(startMs)}, build ${builds}: ${counts.join(', ')}`;
  });
  return (
    lines.length > 0 &&
    markup`<details id="earlier"><summary><h2>${count(lines.length, 'earlier report')}</h2></summary>${list(lines)}</details>`
  );
}

export function firstScreen(
  run: RunResult,
  verdict: Verdict,
  results: AllureResults['results'],
  past: HistoryEntry[] = [],
): Markup {
  const checksOfBug = groupBy(run.checks, ({ bug }) => bug);
  const checksOfCluster = groupBy(run.checks, ({ cluster }) => cluster);
  const bugs = verdict.bugs.map((bug) => ({ ...bug, checks: checksOfBug.get(bug.id) ?? [] }));
  const screen: Screen = {
    clusters: clustersOf(run),
    informing: run.informing,
    changes: groupBy(run.clusterChanges ?? [], ({ cluster }) => cluster),
    routeOf(check, attempt = check) {
      const result = results.get(attempt) ?? results.get(check);
      return `#${result ? pageIdOf(result) : '/'}`;
    },
  };
  const notices = [...mixedBuilds(run), ...(run.clusters.some(isLab) ? [labNotice] : [])];
  const { permanentChanges } = run;
  const warnings = [...run.warnings, ...needlessEntries(run)];
  const troubled = bugs.filter(needsAttention);
  const others = (status: string): Bug[] => bugs.filter((bug) => bug.status === status && !needsAttention(bug));
  const timelines = screen.clusters.map((each) => clusterTimeline(each, checksOfCluster.get(each.name) ?? [], screen));

  return markup`<main id="rv-summary">
    ${header(run, verdict, bugs)}
    ${notices.map((text) => markup`<p class="notice">${text}</p>`)}
    ${section(
      'attention',
      'Needs attention',
      cards(
        troubled.filter((bug) => !bug.informing),
        screen,
      ),
    )}
    ${section(
      'informing',
      'Informing: these do not block',
      cards(
        troubled.filter((bug) => bug.informing),
        screen,
      ),
    )}
    ${permanentChanges?.length ? section('permanent', 'Permanent changes: nothing undoes these', [markup`${list(permanentChanges)}`]) : undefined}
    ${warnings.length > 0 && markup`<details id="warnings"${warnings.length <= mostWarningsOpen && markup` open`}><summary><h2>${count(warnings.length, 'warning')}</h2></summary>${list(warnings)}</details>`}
    ${section('verified', 'Verified', byComponent(others('passed'), screen))}
    ${section('skipped', 'Skipped: not verified on any cluster', bySkipReason(others('skipped'), screen))}
    ${section('clusters', 'On each cluster', timelines)}
    ${earlierReports(past)}
  </main>`;
}
