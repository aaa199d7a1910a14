// One line a bug, with a mark for each cluster. It opens to the bug's checks and their reasons.
import { statuses, type CheckResult, type Status } from '../../../core/scenario/result.ts';
import { bugStatus, groupBy } from '../../../core/scenario/verdict.ts';
import { count } from '../../text.ts';
import { markup, type Markup } from '../markup.ts';
import { attemptList, bugName, statusLink, tag, type Bug, type Screen } from './parts.ts';

const signs: Record<Status, string> = { passed: '✓', failed: '✗', broken: '!', skipped: '–' };
const mostClustersNamed = 6;
/** Beyond this, the components start closed, so that all of them are in sight. */
const mostBugsListed = 30;

function mark(status: Status, text: string | number, route?: string): Markup {
  const content = markup`<span role="img" aria-label="${status}">${signs[status]}</span> ${text}`;
  return route
    ? markup`<a class="mark ${status}" href="${route}">${content}</a>`
    : markup`<span class="mark ${status}">${content}</span>`;
}

function marks(bug: Bug, screen: Screen): Markup[] {
  const byCluster = groupBy(bug.checks, ({ cluster }) => cluster);
  if (screen.clusters.length > mostClustersNamed) {
    const byStatus = groupBy([...byCluster.values()], bugStatus);
    return statuses.flatMap((status) => {
      const clusters = byStatus.get(status);
      return clusters ? [mark(status, count(clusters.length, 'cluster'))] : [];
    });
  }
  return screen.clusters.map(({ name }) => {
    const checks = byCluster.get(name);
    if (!checks) return markup`<span class="mark absent">${signs.skipped} ${name}</span>`;
    const status = bugStatus(checks);
    // Any other mark is no link, so that a click on it opens the row.
    return mark(status, name, checks.length === 1 && status !== 'skipped' ? screen.routeOf(checks[0]) : undefined);
  });
}

export function checkList(checks: CheckResult[], screen: Screen): Markup {
  const items = [...groupBy(checks, ({ title }) => title)].map(([title, ofTitle]) => {
    const lines = [...groupBy(ofTitle, ({ status, reason }) => status + reason).values()].map(
      (alike) =>
        markup`<div>${alike.map((check) => statusLink(check, screen))}<span class="why">${alike[0].reason}</span>
          ${alike.map((check) => attemptList(check, screen))}</div>`,
    );
    return markup`<li>${title}${ofTitle[0].optIn && tag('opt-in')}${lines}</li>`;
  });
  return markup`<ul class="checks">${items}</ul>`;
}

export function bugRow(bug: Bug, screen: Screen): Markup {
  const repeated = bug.checks.some(({ attempts }) => attempts) && tag('run again');
  return markup`<details class="bug"><summary>${bugName(bug)}<span class="marks">${repeated}${marks(bug, screen)}</span></summary>
    ${checkList(bug.checks, screen)}</details>`;
}

export function byComponent(bugs: Bug[], screen: Screen): Markup[] {
  const open = bugs.length <= mostBugsListed && markup` open`;
  return [...groupBy(bugs, ({ component }) => component)]
    .sort(([a], [b]) => a.localeCompare(b, 'en'))
    .map(
      ([component, own]) =>
        markup`<details class="group"${open}><summary><h3>${component}</h3>
          <span class="quiet">${count(own.length, 'bug')}</span></summary>${own.map((bug) => bugRow(bug, screen))}</details>`,
    );
}

/** For bugs that passed nowhere, so the reasons are what there is to read. */
export function bySkipReason(bugs: Bug[], screen: Screen): Markup[] {
  const reasonsOf = ({ checks }: Bug): string =>
    [...new Set(checks.flatMap(({ status, reason }) => (status === 'skipped' ? [reason] : [])))].join(' ');
  const open = bugs.length <= mostBugsListed && markup` open`;
  return [...groupBy(bugs, reasonsOf)].map(
    ([reasons, own]) =>
      markup`<details class="group"${open}><summary><span>${reasons || 'No check was run.'}</span>
        <span class="quiet">${count(own.length, 'bug')}</span></summary>${own.map((bug) => bugRow(bug, screen))}</details>`,
  );
}
