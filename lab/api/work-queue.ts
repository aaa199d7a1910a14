/** Runs `sync` for each key added: never twice at once for one key, and again with back-off when it throws. */
export class WorkQueue {
  private readonly timers = new Map<string, { timer: NodeJS.Timeout; dueAt: number }>();
  private readonly running = new Set<string>();
  private readonly dirty = new Set<string>();
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly log: (line: string) => void,
    private readonly sync: (key: string) => Promise<void>,
  ) {}

  /** A key that is already waiting keeps the earlier of its two times. */
  add(key: string, delayMs = 0): void {
    const dueAt = Date.now() + delayMs;
    const waiting = this.timers.get(key);
    if (waiting && waiting.dueAt <= dueAt) return;
    clearTimeout(waiting?.timer);
    this.timers.set(key, { dueAt, timer: setTimeout(() => void this.run(key), delayMs) });
  }

  private async run(key: string): Promise<void> {
    this.timers.delete(key);
    if (this.running.has(key)) return void this.dirty.add(key);
    this.running.add(key);
    try {
      await this.sync(key);
      this.failures.delete(key);
    } catch (error) {
      const failures = this.failures.get(key) ?? 0;
      this.failures.set(key, failures + 1);
      this.log(`Error syncing ${key}: ${(error as Error).message}`);
      this.add(key, Math.min(100 * 2 ** failures, 2000));
    }
    this.running.delete(key);
    if (this.dirty.delete(key)) this.add(key);
  }
}
