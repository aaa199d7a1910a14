// Hands out all of a check's claims at once, and takes them back after its cleanup.
import {
  conflicts,
  covers,
  ClaimConflict,
  disturbance,
  BlockedByFailedCleanup,
  wholeCluster,
} from '../scenario/claims.ts';
import type { Claim, Hold } from '../scenario/claims.ts';

/** Whether there is room for the claim beside these holders' claims. */
export function hasRoom(claim: Claim, holders: (readonly Claim[])[]): boolean {
  const alike = holders.filter((claims) => claims.some(({ on }) => on === claim.on));
  return alike.length < (claim.atMost ?? Infinity) && !alike.flat().some((other) => conflicts(claim, other));
}

const isWhole = (claim: Claim): boolean => covers(claim, wholeCluster);

export interface Request {
  claims: Claim[];
  /** The lowest goes first. */
  rank: number;
  /** The checks that will use the claims. */
  users: object[];
}

export class Grant implements Hold {
  readonly claims: Claim[];
  /** What the others have had since this began. */
  readonly seen = new Set<Claim>();

  constructor(
    private readonly scheduler: Scheduler,
    readonly request: Request,
  ) {
    this.claims = [...request.claims];
  }

  has(claim: Claim): boolean {
    return this.claims.some((held) => covers(held, claim));
  }

  /** A claim is added only if it could have been given at the start, so what the check has seen so far still holds. */
  take(claims: Claim[]): void {
    const lost = claims.find((claim) => this.scheduler.isBlocked(claim, this));
    if (lost) throw new BlockedByFailedCleanup(lost.on);
    const missing = claims.filter((claim) => !this.has(claim));
    const isShared = this.request.users.length > 1;
    const isRefused = (claim: Claim): boolean =>
      (isShared && isWhole(claim)) || this.isContested(claim) || !this.scheduler.hasRoom(claim, this);
    if (missing.some(isRefused)) throw new ClaimConflict(missing);
    this.claims.push(...missing);
    this.scheduler.announce(this, missing);
  }

  isContested(claim: Claim): boolean {
    return [...this.seen].some((other) => conflicts(claim, other));
  }

  isWanted(claim: Claim): boolean {
    return this.scheduler.isWanted(claim, this.request.users);
  }
}

export class Scheduler {
  private readonly granted = new Set<Grant>();
  private readonly blocked: Claim[][] = [];
  private readonly planned = new Map<object, Claim[]>();
  private waiting: { request: Request; grant: (grant: Grant) => void }[] = [];
  private dispatching?: NodeJS.Immediate;

  constructor(private readonly jobs: number) {}

  /** The claims in force, and those of checks whose cleanup has failed. */
  get holders(): Claim[][] {
    return [...[...this.granted].map(({ claims }) => claims), ...this.blocked];
  }

  /** Lets needs choose around what this check will want, until it is called again without claims. */
  expect(user: object, claims?: Claim[]): void {
    if (claims && this.jobs > 1) this.planned.set(user, claims);
    else this.planned.delete(user);
  }

  acquire(request: Request): Promise<Grant> {
    return new Promise((grant) => {
      this.waiting.push({ request, grant });
      this.dispatchSoon();
    });
  }

  /** Claims whose cleanup has failed are never handed out again. */
  release(grant: Grant, blocked?: Claim[]): void {
    this.granted.delete(grant);
    if (blocked) this.blocked.push(blocked);
    this.dispatchSoon();
  }

  /** A check that had the whole cluster, or needs it, is at odds with leftovers only if it would disturb something. */
  isBlocked(claim: Claim, asker?: Grant): boolean {
    const isWholeInvolved = this.blocked.some((claims) => asker?.has(wholeCluster) || claims.some(isWhole));
    return (covers(claim, disturbance) && isWholeInvolved) || !hasRoom(claim, this.leftovers());
  }

  hasRoom(claim: Claim, asker?: Grant): boolean {
    const others = [...this.granted].flatMap((grant) => (grant === asker ? [] : [grant.claims]));
    // A blocked claim is no reason to wait: the check is let in, and learns it from its needs.
    return hasRoom(claim, this.isBlocked(claim) ? others : [...others, ...this.leftovers()]);
  }

  isWanted(claim: Claim, askers: object[]): boolean {
    return [...this.planned].some(
      ([user, claims]) => !askers.includes(user) && claims.some((other) => conflicts(claim, other)),
    );
  }

  announce(holder: Grant, claims: Claim[]): void {
    for (const other of this.granted) if (other !== holder) claims.forEach((claim) => other.seen.add(claim));
  }

  private leftovers(): Claim[][] {
    return this.blocked.map((claims) => claims.filter(({ on }) => on !== wholeCluster.on));
  }

  /** Not at once, so that requests made together are served by their rank. */
  private dispatchSoon(): void {
    this.dispatching ??= setImmediate(() => this.dispatch());
  }

  private dispatch(): void {
    this.dispatching = undefined;
    this.waiting.sort((one, other) => one.request.rank - other.request.rank);
    this.waiting = this.waiting.filter(({ request, grant }) => {
      if (this.granted.size >= this.jobs || !request.claims.every((claim) => this.hasRoom(claim))) return true;
      const made = new Grant(this, request);
      const present = [...this.granted].map(({ claims }) => claims);
      [...present, ...this.leftovers()].flat().forEach((claim) => made.seen.add(claim));
      this.announce(made, made.claims);
      this.granted.add(made);
      grant(made);
      return false;
    });
  }
}
