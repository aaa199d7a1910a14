import { addAbortSignal } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { now } from '../../scenario/clock.ts';
import { keepSecretsIn } from '../../scenario/masking/learning.ts';
import { here } from '../../scenario/scope.ts';
import { backoffMs, hasStatus, type Api } from '../connection/api.ts';
import { nameOf, type Kind, type KubeObject, type Name, type Query } from '../kinds.ts';
import { internal } from '../internal.ts';
import { collectionUrl, listAll, tidy } from '../listing.ts';

type WatchEvent<T> = { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: T } | { type: 'ERROR' };

export interface Change<T> {
  object: T;
  deleted: boolean;
  atMs: number;
  /** Found by listing again, so it happened at some earlier time. */
  late: boolean;
}

/**
 * A live copy of some objects: list, then watch; resume, list again and back off as needed.
 * It lives until it is disposed or its check ends.
 */
export class View<T extends KubeObject = KubeObject> implements Disposable {
  /** Set when the view cannot go on, for example for lack of permission. */
  failure?: Error;
  /**
   * When the last list was asked for. All that happened before is in the view, and a change that is being
   * heard happened after. A watch alone gives no such bound, since it may be lagging.
   */
  listedAtMs = 0;
  private objects = new Map<string, T>();
  private readonly listeners = new Set<(change?: Change<T>) => void>();
  private readonly disposal = new AbortController();
  private readonly ended = AbortSignal.any([this.disposal.signal, here().scope.signal]);
  private watching?: AbortController;

  readonly [internal]: { api: Api };

  constructor(
    api: Api,
    readonly kind: Kind<T>,
    readonly query: Query,
    /** The oc command that shows the same objects. */
    readonly command: string,
  ) {
    this[internal] = { api };
  }

  get items(): T[] {
    return [...this.objects.values()];
  }

  get(name: string | Name): T | undefined {
    return this.objects.get(nameOf(typeof name === 'string' ? { name, namespace: this.query.namespace } : name));
  }

  /** Hears of each change after it is applied. */
  onChange(listener: (change: Change<T>) => void): Disposable {
    return this.onNews((change) => change && listener(change));
  }

  /** Hears of each change, and of the view's failure. */
  onNews(listener: (change?: Change<T>) => void): Disposable {
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
  }

  /** Lists afresh and watches from there. Afterwards the view is current even if its watch had gone silent. */
  async sync(): Promise<void> {
    this.watching?.abort();
    const watching = (this.watching = new AbortController());
    const signal = AbortSignal.any([watching.signal, this.ended]);
    const resourceVersion = await this.list(signal);
    this.follow(resourceVersion, signal).catch((error: unknown) => {
      if (signal.aborted) return;
      this.failure = error as Error;
      this.listeners.forEach((listener) => listener());
    });
  }

  [Symbol.dispose](): void {
    this.disposal.abort();
  }

  private async list(signal: AbortSignal): Promise<string> {
    const askedAtMs = now();
    const { items, resourceVersion } = await listAll(this[internal].api, this.kind, this.query);
    if (signal.aborted) return resourceVersion;
    const before = this.objects;
    this.objects = new Map(items.map((item) => [nameOf(item.metadata), item]));
    for (const [key, object] of before) if (!this.objects.has(key)) this.tell(object, true, true);
    for (const [key, object] of this.objects)
      if (!isDeepStrictEqual(before.get(key), object)) this.tell(object, false, true);
    this.listedAtMs = askedAtMs;
    return resourceVersion;
  }

  private async follow(listedVersion: string, signal: AbortSignal): Promise<void> {
    let resourceVersion: string | undefined = listedVersion;
    for (let shortWatches = 0; !signal.aborted;) {
      const openedAtMs = now();
      resourceVersion = await this.watch(resourceVersion ?? (await this.list(signal)), signal);
      shortWatches = now() - openedAtMs < backoffMs(shortWatches) ? shortWatches + 1 : 0;
      if (shortWatches > 0) await delay(backoffMs(shortWatches - 1), undefined, { signal });
    }
  }

  /** Returns the version to resume from, or undefined when the server no longer has it. */
  private async watch(from: string, signal: AbortSignal): Promise<string | undefined> {
    const url = collectionUrl(this.kind, this.query, {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: from,
    });
    let resourceVersion = from;
    for await (const event of this.events(url, signal)) {
      if (event.type === 'ERROR') return undefined;
      if (signal.aborted) break;
      resourceVersion = event.object.metadata.resourceVersion ?? resourceVersion;
      if (event.type === 'BOOKMARK') continue;
      keepSecretsIn(event.object, this.kind.plural);
      const object = tidy(this.kind, event.object);
      if (event.type === 'DELETED') this.objects.delete(nameOf(object.metadata));
      else this.objects.set(nameOf(object.metadata), object);
      this.tell(object, event.type === 'DELETED', false);
    }
    return resourceVersion;
  }

  /** Ends quietly when the connection drops or goes silent. */
  private async *events(url: string, signal: AbortSignal): AsyncGenerator<WatchEvent<T>> {
    const stream = await this[internal].api.stream(url, signal).catch((error: unknown) => {
      if (!hasStatus(error, 410)) throw error;
    });
    if (!stream) {
      yield { type: 'ERROR' };
      return;
    }
    const silence = setTimeout(() => stream.destroy(), this[internal].api.deadlines.watchSilence);
    try {
      let partial = '';
      for await (const chunk of addAbortSignal(signal, stream).setEncoding('utf8') as AsyncIterable<string>) {
        silence.refresh();
        const lines = (partial + chunk).split('\n');
        partial = lines.pop() ?? '';
        for (const line of lines) if (line) yield JSON.parse(line) as WatchEvent<T>;
      }
    } catch {
      // The next watch resumes from the last whole event.
    } finally {
      clearTimeout(silence);
      stream.destroy();
    }
  }

  private tell(object: T, deleted: boolean, late: boolean): void {
    const change = { object, deleted, late, atMs: now() };
    this.listeners.forEach((listener) => listener(change));
  }
}
