// Something costly that several checks use together, such as one rollout.

/** What a need would like of a shared thing. */
export interface Offer<Wish = unknown> {
  /** Completes "It shares ...". Only offers with the same words are compared. */
  what: string;
  wish: Wish;
  goesWith(other: Wish): boolean;
}

/** One check's place among those that share. */
export interface SharedWork<Wish = unknown> {
  /** The wishes of those who are still there. */
  wishes(): Wish[];
  /** Does the work once for all, and adds what it records to the caller's step. It is undone after the last has left. */
  once<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** The same, when all who are still there have asked for it. */
  together<T>(name: string, work: () => Promise<T>): Promise<T>;
}
