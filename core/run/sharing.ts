import type { Hold } from '../scenario/claims.ts';
import { ClaimConflict } from '../scenario/claims.ts';
import type { SharedWork, Offer } from '../scenario/shared-work.ts';
import { noFindings, type Findings } from '../scenario/result.ts';
import { here, places, type Scope } from '../scenario/scope.ts';
import type { Check } from './catalog.ts';
import { goTogether } from './schedule.ts';

interface Work {
  findings: Findings;
  done: Promise<unknown>;
}

/** What several checks share while they run. Its work is done in a scope of its own, which outlasts each of theirs. */
export class Sharing {
  /** Those who have not left, with their offers once they have made them. */
  private readonly members: Map<Check, Offer | undefined>;
  private readonly works = new Map<string, Work>();
  private readonly gatherings = new Map<string, { present: Set<Check>; open: () => void; opened: Promise<void> }>();
  /** Those whose bodies have asked for shared work, and those among them for whom it went wrong. */
  readonly served = new Set<Check>();
  readonly sharedWorkFailed = new Set<Check>();

  constructor(
    checks: Check[],
    private readonly scope: Scope,
    owner: string,
    hold: Hold,
  ) {
    this.members = new Map(checks.map((check) => [check, undefined]));
    scope.writer = { check: owner };
    scope.hold = hold;
  }

  /** Needs are met afresh, so an offer that went with the others in the plan may no longer do so. */
  async join(check: Check, offer: Offer): Promise<SharedWork | undefined> {
    if (this.members.get(check)) return undefined;
    if (![...this.members.values()].every((other) => !other || goTogether(offer, other)))
      here().scope.refuse(new ClaimConflict([]));
    this.members.set(check, offer);
    return Promise.resolve({
      wishes: () => [...this.members.values()].flatMap((made) => (made ? [made.wish] : [])),
      once: (name, work) => this.once(check, name, work),
      together: (name, work) => this.gather(check, name).then(() => this.once(check, name, work)),
    });
  }

  leave(check: Check): void {
    this.members.delete(check);
    this.openGatherings();
  }

  private gather(check: Check, name: string): Promise<void> {
    let gathering = this.gatherings.get(name);
    if (!gathering) {
      let open = (): void => undefined;
      const opened = new Promise<void>((resolve) => (open = resolve));
      this.gatherings.set(name, (gathering = { present: new Set(), open, opened }));
    }
    gathering.present.add(check);
    this.openGatherings();
    return gathering.opened;
  }

  private openGatherings(): void {
    for (const { present, open } of this.gatherings.values())
      if ([...this.members.keys()].every((member) => present.has(member))) open();
  }

  private async once<T>(check: Check, name: string, work: () => Promise<T>): Promise<T> {
    const { scope: mine, findings: step } = here();
    mine.signal.throwIfAborted();
    let shared = this.works.get(name);
    if (!shared) {
      const findings = noFindings();
      shared = { findings, done: places.run(this.scope.placeFor(findings, [name]), work) };
      this.works.set(name, shared);
    }
    if (mine.writer) this.served.add(check);
    const { findings, done } = shared;
    let isHandedOver = false;
    const handOver = (): void => {
      if (isHandedOver) return;
      isHandedOver = true;
      for (const key of Object.keys(findings) as (keyof Findings)[]) (step[key] as unknown[]).push(...findings[key]);
      this.scope.premises.forEach((look, what) => mine.premises.set(what, look));
      this.scope.evidence.forEach((gather, key) => mine.evidence.set(key, gather));
    };
    // A check that is stopped while it waits shows how far the work had got.
    mine.signal.addEventListener('abort', handOver);
    try {
      return (await done) as T;
    } catch (error) {
      this.sharedWorkFailed.add(check);
      // A refused write ends the check, whether or not its spec catches the error.
      if (this.scope.signal.aborted) mine.refuse(this.scope.signal.reason as Error);
      throw error;
    } finally {
      handOver();
    }
  }
}
