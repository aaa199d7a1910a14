// Which undo steps go side by side, and which in turn.
import { resourceOf } from '../kinds.ts';
import type { Sweep } from './batches.ts';
import { isOrdinary } from './effects.ts';
import { describeSubject } from './object-writes.ts';
import type { UndoStep } from './undo-step.ts';

/** Checks that were in flight together are undone together, unless they have written to the same object. */
export function byCheck(steps: UndoStep[]): UndoStep[][] {
  const leaders = new Map<string, string>();
  const leaderOf = (key: string): string => {
    const next = leaders.get(key) ?? key;
    return next === key ? key : leaderOf(next);
  };
  const checkOf = ({ check }: UndoStep): string => leaderOf(`check ${check}`);
  for (const undoStep of steps) leaders.set(leaderOf(describeSubject(undoStep.subject)), checkOf(undoStep));
  return [...new Set(steps.map(checkOf))].map((leader) => steps.filter((undoStep) => checkOf(undoStep) === leader));
}

/** A namespace of the run is undone beside the rest, unless it may hold an operator whose finalizers the rest needs. */
export function chainsOf(steps: UndoStep[]): UndoStep[][] {
  const ownNamespaces = new Set(
    steps
      .filter(({ action, subject }) => action === 'delete' && subject.plural === 'namespaces')
      .map(({ subject }) => subject.name),
  );
  const homeOf = ({ action, subject }: UndoStep): string | undefined => {
    const name = subject.plural === 'namespaces' && action !== 'sweep' ? subject.name : subject.namespace;
    return name !== undefined && ownNamespaces.has(name) ? name : undefined;
  };
  const mayRunOperator = ({ subject }: UndoStep): boolean =>
    subject.plural === 'customresourcedefinitions' ||
    (ownNamespaces.has(subject.namespace ?? '') && !isOrdinary(resourceOf(subject)));
  if (steps.some(mayRunOperator)) return [steps];
  return [...new Set(steps.map(homeOf))].map((home) => steps.filter((undoStep) => homeOf(undoStep) === home));
}

/** One step, or the batches that were open together. */
export type Turn = [Exclude<UndoStep, Sweep>] | Sweep[];

export function areSweeps(turn: Turn): turn is Sweep[] {
  return turn[0]?.action === 'sweep';
}

export function turnsOf(chain: UndoStep[]): Turn[] {
  const turns: Turn[] = [];
  const latestOfCheck = new Map<string | undefined, Turn>();
  for (const undoStep of chain) {
    const latest = latestOfCheck.get(undoStep.check);
    if (undoStep.action === 'sweep' && latest && areSweeps(latest)) {
      latest.push(undoStep);
    } else {
      const turn = [undoStep] as Turn;
      turns.push(turn);
      latestOfCheck.set(undoStep.check, turn);
    }
  }
  return turns;
}
