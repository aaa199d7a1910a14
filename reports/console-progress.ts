import { clearLine, cursorTo } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import prettyMilliseconds from 'pretty-ms';
import { now } from '../helpers/scenario/clock.ts';
import { redact } from '../helpers/scenario/redact.ts';
import type { Progress } from '../helpers/scenario/scope.ts';

type Stream = NodeJS.WritableStream & { isTTY?: boolean; columns?: number };

interface Waiting {
  what: string;
  state: string;
  startMs: number;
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

/** Shows waits as one live line on a terminal, and in a log as a line on each change and at least one a minute. */
export class ConsoleProgress implements Progress {
  /** Put before everything but headings. */
  protected indent = '';
  private readonly waits = new Set<Waiting>();
  private readonly live: boolean;

  constructor(private readonly stream: Stream = process.stdout) {
    this.live = stream.isTTY === true && process.env.TERM !== 'dumb';
  }

  say(line: string): void {
    this.print(forTerminal(line).replace(/^/gm, this.indent));
  }

  warn(line: string): void {
    this.say(`Warning: ${line}`);
  }

  waiting(what: string): ReturnType<Progress['waiting']> {
    const wait: Waiting = { what, state: '', startMs: now() };
    const show = (): void => (this.live ? this.redraw() : this.say(`  ${describe(wait)}`));
    const timer = setInterval(show, this.live ? 1000 : logEveryMs).unref();
    this.waits.add(wait);
    return {
      update: (state) => {
        wait.state = state;
        timer.refresh();
        show();
      },
      [Symbol.dispose]: () => {
        clearInterval(timer);
        this.waits.delete(wait);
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

  private erase(): void {
    if (!this.live) return;
    cursorTo(this.stream, 0);
    clearLine(this.stream, 0);
  }

  private redraw(): void {
    this.erase();
    const newest = [...this.waits].at(-1);
    if (!this.live || !newest) return;
    const line = forTerminal(`${this.indent}  ${describe(newest)}`).replace(/[\n\t]/g, ' ');
    const width = (this.stream.columns || 80) - 1;
    // A line that wraps cannot be erased. The middle goes, since the state and the time are at the ends.
    const head = Math.floor(width / 3);
    this.stream.write(line.length > width ? `${line.slice(0, head)}…${line.slice(head + 1 - width)}` : line);
  }
}

function describe({ what, state, startMs }: Waiting): string {
  return `[${prettyMilliseconds(now() - startMs, { colonNotation: true, secondsDecimalDigits: 0 })}] Waiting for ${what}: ${state}`;
}
