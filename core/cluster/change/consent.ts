// The three classes of write, and what each needs of the user.
import { Inconclusive, NotApplicable } from '../../scenario/outcomes.ts';
import { here, recorded } from '../../scenario/scope.ts';
import { isContained, type Effect, type Write } from './effects.ts';
import { describeSubject } from './object-writes.ts';
import type { Subject } from './undo-step.ts';

/** `does` completes "This check ...". */
export type Reach = { is: 'contained' } | { is: 'disruptive' | 'permanent'; does: string };

/** A write that reverify will not send. */
class RefusedWrite extends Inconclusive {
  constructor(subject: Subject, objection: string) {
    super(`Cannot change ${describeSubject(subject)}: ${objection}.`);
  }
}

/** The check cannot pass, even if the spec catches it. */
export function refuseWrite(subject: Subject, objection: string): never {
  throw recorded(new RefusedWrite(subject, objection));
}

export function reachOf(write: Write, effects: Effect[]): Reach {
  const isLost = !write.ours && !write.after && !effects.some(({ replaced }) => replaced);
  const permanent =
    effects.find((effect) => effect.permanent)?.permanent ??
    (isLost ? `deletes ${describeSubject(write.subject)}, which nothing would bring back` : undefined);
  if (permanent) return { is: 'permanent', does: permanent };
  if (isContained(effects)) return { is: 'contained' };
  return { is: 'disruptive', does: effects.find((effect) => effect.disturbs)?.disturbs ?? describeWrite(write) };
}

function describeWrite({ subject, before, after, ours, inside, command }: Write): string {
  const verb = command ? 'runs a command in' : !before ? 'creates' : after ? 'edits' : 'deletes';
  const why = inside
    ? 'of a kind that may reach beyond its namespace'
    : !ours
      ? "which is not this run's"
      : subject.namespace
        ? "in someone else's namespace"
        : 'which is for the whole cluster';
  return `${verb} ${describeSubject(subject)}, ${why}`;
}

/** Undefined if the settings give the consent. */
export function missingConsent(reach: Reach): NotApplicable | undefined {
  const { allowDisruption, disposable } = here().scope.settings;
  if (reach.is === 'permanent' && !disposable)
    return new NotApplicable(
      `This check ${reach.does}. That is permanent: allow it with --disposable, on a cluster that will be thrown away.`,
    );
  return reach.is === 'disruptive' && !allowDisruption
    ? new NotApplicable(`This check ${reach.does}. Allow that with --allow-disruption.`)
    : undefined;
}

export function requireConsent(subject: Subject, reach: Reach): void {
  const { scope } = here();
  if (reach.is !== 'contained' && scope.writer?.harmless)
    scope.refuse(new RefusedWrite(subject, `that ${reach.does}, and the check says disrupts: false`));
  const missing = missingConsent(reach);
  if (missing) scope.refuse(missing);
}
