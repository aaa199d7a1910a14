import type { Children } from './processes.ts';

/** What the supervisor offers to the parts that it starts. */
export interface Host {
  children: Children;
  /** Tells the user. The start fails if nothing follows within `allowedMs`. */
  progress: (line: string, allowedMs?: number) => void;
  /** Ends a start with this cause. Later, it is only logged. */
  fail: (error: unknown) => void;
  /** Runs before the processes are ended and the files removed. */
  onStop: (cleanup: () => Promise<void>) => void;
}
