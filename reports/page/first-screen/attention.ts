// A card for each bug that needs attention: its whole cause, whether it is new, and what went on around it.
import type { CheckResult, ClusterChange, Trend } from '../../../core/scenario/result.ts';
import { entryFor } from '../../../core/scenario/informing.ts';
import { groupBy } from '../../../core/scenario/verdict.ts';
import { firstMismatch } from '../../allure/results.ts';
import { count } from '../../text.ts';
import { markup, type Markup } from '../markup.ts';
import { attemptList, bugName, cause, informingTag, statusLink, tag, type Bug, type Screen } from './parts.ts';
import { placeOf } from '../../run-facts.ts';
import { bugRow, checkList } from './rows.ts';

/** So many bugs that are broken for one reason share a card. */
const fewestSharingCause = 3;
const mostNamed = 3;

export function needsAttention({ status, required }: Bug): boolean {
  return status === 'failed' || status === 'broken' || (status === 'skipped' && required);
}

/** The checks that give the bug its status, and the broken ones beside a failure. */
function decidingChecks(bug: Bug): CheckResult[] {
  const wanted = bug.status === 'skipped' ? ['skipped'] : ['failed', 'broken'];
  return wanted.flatMap((status) => bug.checks.filter((check) => check.status === status));
}

export function isNew(bug: Bug): boolean {
  return bug.checks.some(({ status, trend }) => status === bug.status && trend?.standing === false);
}

/** For grouping: the checks of one night may have run on two days. */
function undated(trend: Trend | undefined): Trend | undefined {
  return trend && { ...trend, lastGoodDate: undefined, firstBadDate: undefined };
}

function trendTag(trend: Trend | undefined): Markup | undefined {
  return trend && (trend.standing ? tag('standing') : tag('new', 'loud'));
}

function trendFacts({ lastGoodBuild, lastGoodDate, firstBadBuild, firstBadDate, flips }: Trend): Markup {
  const on = (date?: string): string | undefined => date && ` on ${date}`;
  return markup`<p class="facts">
    <span>${lastGoodBuild ? markup`Last good build <b>${lastGoodBuild}</b>${on(lastGoodDate)}` : 'No good build on record'}</span>
    <span>First bad build <b>${firstBadBuild}</b>${on(firstBadDate)}</span>
    ${flips > 0 && markup`<span>Flipped ${flips === 1 ? 'once' : `${flips} times`}</span>`}</p>`;
}

function changesDuring(check: CheckResult, screen: Screen): ClusterChange[] {
  return (screen.changes.get(check.cluster) ?? []).filter(
    ({ startMs, endMs = Infinity }) => startMs < check.startMs + check.durationMs && endMs > check.startMs,
  );
}

function meanwhile(checks: CheckResult[], screen: Screen): Markup | false {
  const changes = [...new Set(checks.flatMap((check) => changesDuring(check, screen)))];
  const named = changes
    .slice(0, mostNamed)
    .map(({ subject, state, cluster }) => `${subject} was ${state} on ${cluster}`);
  if (changes.length > named.length) named.push(`${changes.length - named.length} more on the timeline`);
  return named.length > 0 && markup`<p class="meanwhile">Meanwhile, ${named.join('; ')}.</p>`;
}

/** One check, on all the clusters where it went the same way. */
function finding(bug: Bug, alike: [CheckResult, ...CheckResult[]], screen: Screen): Markup {
  const [first] = alike;
  const mismatch = firstMismatch(first);
  const known = !bug.informing && informingTag(entryFor(screen.informing, first));
  return markup`<div class="finding">
    <p>${alike.map((check) => statusLink(check, screen))}${first.title}${trendTag(first.trend)}${first.flaky && tag('flaky', 'warm')}${known}</p>
    ${cause(first.reason)}
    ${mismatch && markup`<dl><dt>Expected</dt><dd>${mismatch.expected || '(empty)'}</dd><dt>Actual</dt><dd>${mismatch.actual || '(empty)'}</dd></dl>`}
    ${placeOf(first) && markup`<p class="quiet">${placeOf(first)}</p>`}
    ${first.trend && trendFacts(first.trend)}${meanwhile(alike, screen)}${alike.map((check) => attemptList(check, screen))}
  </div>`;
}

function otherChecks(bug: Bug, shown: Set<CheckResult>, screen: Screen): Markup | false {
  const others = bug.checks.filter((check) => !shown.has(check));
  const tally = [...groupBy(others, ({ status }) => status)].map(([status, own]) => {
    const names = [...new Set(own.map(({ cluster }) => cluster))];
    return `${own.length} ${status} on ${names.length > mostNamed ? count(names.length, 'cluster') : names.join(', ')}`;
  });
  return (
    others.length > 0 &&
    markup`<details class="others"><summary>Other checks: ${tally.join('; ')}</summary>${checkList(others, screen)}</details>`
  );
}

function card(bug: Bug, screen: Screen): Markup {
  const checks = decidingChecks(bug);
  const findings = groupBy(checks, (check) =>
    JSON.stringify([
      check.title,
      check.status,
      check.reason,
      check.stoppedIn,
      undated(check.trend),
      check.flaky,
      firstMismatch(check),
    ]),
  );
  return markup`<article class="card ${bug.status}">
    <h3>${bugName(bug)} <span class="quiet">${bug.component}</span></h3>
    ${[...findings.values()].map((alike) => finding(bug, alike, screen))}${otherChecks(bug, new Set(checks), screen)}
  </article>`;
}

function sharedCard(bugs: [Bug, ...Bug[]], screen: Screen): Markup {
  const checks = bugs.flatMap(decidingChecks);
  const trend = checks[0]?.trend;
  return markup`<article class="card broken">
    <h3><b>${count(bugs.length, 'bug')} could not be verified, for one reason</b>${trendTag(trend)}</h3>
    <div class="finding">${cause(checks[0]?.reason ?? '')}${trend && trendFacts(trend)}${meanwhile(checks, screen)}</div>
    ${bugs.map((bug) => bugRow(bug, screen))}
  </article>`;
}

/** Regressions before the rest, and of each kind the new ones first. */
export function cards(bugs: Bug[], screen: Screen): Markup[] {
  const rank = (bug: Bug): number => ['failed', 'broken', 'skipped'].indexOf(bug.status) * 2 + (isNew(bug) ? 0 : 1);
  const causeOf = (bug: Bug): string => {
    const [only, ...more] = new Set(
      decidingChecks(bug).map(({ reason, trend }) => JSON.stringify([reason, undated(trend)])),
    );
    return bug.status === 'broken' && only && more.length === 0 ? only : bug.id;
  };
  const sorted = bugs.toSorted((a, b) => rank(a) - rank(b));
  return [...groupBy(sorted, causeOf).values()].flatMap((alike) =>
    alike.length >= fewestSharingCause ? [sharedCard(alike, screen)] : alike.map((bug) => card(bug, screen)),
  );
}
