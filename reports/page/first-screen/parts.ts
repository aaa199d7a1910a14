// What every section of the first screen is made of.
import type { Attempt, CheckResult, ClusterChange, ClusterInfo, InformingBug } from '../../../core/scenario/result.ts';
import type { BugVerdict } from '../../../core/scenario/verdict.ts';
import { attemptsLine, repeatsOf } from '../../run-facts.ts';
import { formatTime } from '../../text.ts';
import { externalLink, markup, type Markup } from '../markup.ts';

export interface Bug extends BugVerdict {
  checks: CheckResult[];
}

export interface Screen {
  clusters: ClusterInfo[];
  informing: InformingBug[];
  /** By the name of the cluster. */
  changes: Map<string, ClusterChange[]>;
  /** Where Allure shows a check, or one of its attempts. */
  routeOf(check: CheckResult, attempt?: Attempt): string;
}

export function tag(text: Markup | string, tone = 'plain'): Markup {
  return markup` <span class="tag ${tone}">${text}</span>`;
}

export function informingTag(entry: InformingBug | undefined): Markup | undefined {
  return entry && tag(externalLink(entry.link, `informing until ${entry.until}`));
}

export function bugName(bug: Bug): Markup {
  return markup`<b class="id">${externalLink(bug.link, bug.id)}</b> <span class="title">${bug.title}${[
    bug.required && tag('required'),
    informingTag(bug.informing),
  ]}</span>`;
}

export function statusLink(check: CheckResult, screen: Screen): Markup {
  return markup`<a class="status ${check.status}" href="${screen.routeOf(check)}">${check.status} on ${check.cluster}</a> `;
}

export function cause(text: string): Markup {
  return markup`<p class="cause">${text}</p>`;
}

export function attemptList(check: CheckResult, screen: Screen): Markup | undefined {
  const items = check.attempts?.map(
    (attempt, index) =>
      markup`<li><a href="${screen.routeOf(check, attempt)}">Attempt ${index + 1} on ${check.cluster}</a>
        <b class="ink ${attempt.status}">${attempt.status}</b>
        <span class="quiet">${attempt.startMs > 0 && formatTime(attempt.startMs)}</span>
        ${attempt.reason !== '' && attempt.reason !== check.reason && cause(attempt.reason)}</li>`,
  );
  const repeats = repeatsOf(check) && markup`<p>${attemptsLine(check)}</p>`;
  return items && markup`${repeats}<ol class="attempts">${items}</ol>`;
}
