import { here } from './scope.ts';

export interface Premise {
  /** For when the check itself is about to undo what it had set up. */
  release(): void;
}

/**
 * Declares something that the verdict rests on, such as `our label is on the pool`. Before a failure stands, `look`
 * reads the cluster afresh, and returns a sentence if the premise has gone. The check is then broken instead.
 * A premise replaces an earlier one of the same words.
 */
export function premise(what: string, look: () => string | undefined | Promise<string | undefined>): Premise {
  const { premises } = here().scope;
  const lookAgain = async (): Promise<string | undefined> => look();
  premises.set(what, lookAgain);
  return { release: () => void (premises.get(what) === lookAgain && premises.delete(what)) };
}
