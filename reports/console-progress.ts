import { clearScreenDown, cursorTo, moveCursor } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import prettyMilliseconds from 'pretty-ms';
import { now } from '../core/scenario/clock.ts';
import { redact } from '../core/scenario/redact.ts';
import type { Status } from '../core/scenario/result.ts';
import type { Progress } from '../core/scenario/scope.ts';

type Stream = NodeJS.WritableStream & { isTTY?: boolean; columns?: number; rows?: number };

interface Waiting {
  what: string;
  state: string;
  startMs: number;
}

/** Something that is going on, with a live line of its own. */
interface Lane {
  /** Put before each of its lines. */
  label: string;
  /** What it does while it waits for nothing. Without that, it then has no line. */
  doing?: string;
  waits: Set<Waiting>;
}

/** What a run sends to the reverify that started it: the end of a check, or without a status, a warning. */
export interface RunEvent {
  status?: Status;
  line: string;
}

/** Does nothing unless the parent has opened a channel. */
export function sendToParent(event: RunEvent): void {
  if (process.env.REVERIFY_LAB_EVENTS) process.send?.(event, undefined, undefined, () => undefined);
}

const logEveryMs = 55_000;

/** Text from a cluster may hold secrets, or escape codes that would drive the terminal. */
export function forTerminal(text: string): string {
  return withoutControls(redact(text));
}

/** For names, which are never masked, and for what is masked already. */
export function withoutControls(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

export function stopwatch(sinceMs: number): string {
  return `[${prettyMilliseconds(now() - sinceMs, { colonNotation: true, secondsDecimalDigits: 0 })}]`;
}

/** Shows what is going on as live lines on a terminal, and in a log as a line on each change and at least one a minute. */
export class ConsoleProgress implements Progress {
  private readonly own: Lane = { label: '', waits: new Set() };
  private readonly lanes = new Set([this.own]);
  private readonly live: boolean;
  private linesDrawn = 0;

  constructor(
    private readonly stream: Stream = process.stdout,
    verbose = false,
  ) {
    this.live = stream.isTTY === true && process.env.TERM !== 'dumb' && !verbose;
  }

  say(line: string): void {
    this.print(forTerminal(line));
  }

  warn(line: string): void {
    this.warnIn(this.own, line);
  }

  waiting(what: string): ReturnType<Progress['waiting']> {
    return this.waitIn(this.own, what);
  }

  /** For one of several things that go on at once. On a terminal, what it says shows only in its live line. */
  protected lane(label: string, doing?: string): Progress & Disposable {
    const lane: Lane = { label, doing, waits: new Set() };
    this.lanes.add(lane);
    const say = (line: string): void => {
      if (!this.live) return this.printIn(lane, line);
      lane.doing &&= line.trim();
      this.redraw();
    };
    if (doing) say(doing);
    return {
      say,
      warn: (line) => this.warnIn(lane, line),
      waiting: (what) => this.waitIn(lane, what),
      [Symbol.dispose]: () => {
        this.lanes.delete(lane);
        this.redraw();
      },
    };
  }

  /** For text that is safe already, and may be coloured. */
  protected print(text: string): void {
    this.erase();
    this.stream.write(`${text}\n`);
    this.redraw();
  }

  private warnIn(lane: Lane, text: string): void {
    this.printIn(lane, `Warning: ${text}`);
    sendToParent({ line: `${lane.label}Warning: ${forTerminal(text)}` });
  }

  private printIn({ label }: Lane, text: string): void {
    this.print(forTerminal(text).replace(/^/gm, () => label));
  }

  private waitIn(lane: Lane, what: string): ReturnType<Progress['waiting']> {
    const wait: Waiting = { what, state: '', startMs: now() };
    const show = (): void => (this.live ? this.redraw() : this.printIn(lane, `  ${describe(wait)}`));
    const timer = setInterval(show, this.live ? 1000 : logEveryMs).unref();
    lane.waits.add(wait);
    return {
      update: (state) => {
        wait.state = state;
        timer.refresh();
        show();
      },
      [Symbol.dispose]: () => {
        clearInterval(timer);
        lane.waits.delete(wait);
        this.redraw();
      },
    };
  }

  private erase(): void {
    if (this.linesDrawn === 0) return;
    cursorTo(this.stream, 0);
    moveCursor(this.stream, 0, 1 - this.linesDrawn);
    clearScreenDown(this.stream);
    this.linesDrawn = 0;
  }

  private redraw(): void {
    if (!this.live) return;
    this.erase();
    // A line that wraps, or scrolls off the screen, cannot be erased.
    const width = (this.stream.columns || 80) - 1;
    const lines = [...this.lanes]
      .flatMap(({ label, doing, waits }) => {
        const newest = [...waits].at(-1);
        const text = newest ? describe(newest) : doing;
        return text ? [`  ${label}${forTerminal(text).replace(/[\n\t]/g, ' ')}`] : [];
      })
      .slice(0, (this.stream.rows || 24) - 1);
    // The middle goes, since the name and the state are at the ends.
    const head = Math.floor(width / 2);
    const fitted = lines.map((line) =>
      line.length > width ? `${line.slice(0, head)}…${line.slice(head + 1 - width)}` : line,
    );
    this.stream.write(fitted.join('\n'));
    this.linesDrawn = lines.length;
  }
}

function describe({ what, state, startMs }: Waiting): string {
  return `${stopwatch(startMs)} Waiting for ${what}: ${state}`;
}
