import { setFlagsFromString } from 'node:v8';
import { AssertionError } from 'chai';
import Mocha from 'mocha';
import { Run, type RunListener } from '../helpers/run/run.ts';
import type { Check } from '../helpers/run/catalog.ts';
import type { RunResult } from '../helpers/scenario/result.ts';
import { conclude } from '../helpers/scenario/verdict.ts';
import { forTerminal } from '../reports/console-progress.ts';
import { formatSummary, RunConsole } from '../reports/console.ts';
import { openRunFolder, type RunFolder } from '../reports/index.ts';
import type { Flags } from './flags.ts';
import { onStopSignal } from './signals.ts';
import { loadSelection, outFolder } from './specs.ts';

/** A run as mocha suites. `reverify run` and `npx mocha` are both this, so they share rules, results and exit codes. */
export class MochaRun extends RunConsole implements RunListener {
  private run!: Run;
  private checks!: Check[];
  private folder!: RunFolder;
  private saving: Promise<unknown> = Promise.resolve();
  private pageIsSafe = false;
  /** The errors that only tell mocha what the run has concluded already. */
  private readonly echoes = new WeakSet<Error>();

  /** Throws for bad usage, with nothing changed. */
  static async open(flags: Flags): Promise<MochaRun> {
    // Watches make garbage steadily, and V8 would let the heap reach four times its live size before collecting it.
    setFlagsFromString('--heap-growing-percent=30');
    const { settings, selection } = await loadSelection(flags);
    const opened = new MochaRun();
    opened.checks = selection.checks;
    opened.run = new Run(settings, selection, opened);
    opened.folder = await openRunFolder(outFolder(settings));
    await opened.folder.writeResults(opened.run.result());
    onStopSignal((signal) => opened.run.interrupt(signal));
    return opened;
  }

  /** Adds a suite for each check to a runner that has not started, and plans the run. */
  async begin(runner: Mocha.Runner): Promise<void> {
    for (const check of this.checks) {
      const suite = Mocha.Suite.create(runner.suite, `${check.bug.id} ${check.bug.title}`);
      // The run keeps the deadlines, since a test that mocha times out goes on running.
      suite.timeout(0).retries(0).addTest(this.testFor(check));
      if (runner.grepTotal(suite) === 0) this.run.leaveOut(check, "Left out by mocha's --grep.");
    }
    runner.on('fail', (_test, error: Error) => this.echoes.has(error) || this.run.noteCrash(error));
    // Mocha swallows these, and one may be an assertion that nobody awaited.
    process.on('unhandledRejection', (error) => this.run.noteCrash(error));
    this.folder.listenTo(runner);
    await this.run.begin();
  }

  /** Writes the reports, and returns the exit code. */
  async end(): Promise<number> {
    const result = await this.run.end();
    await this.saving;
    const page = await this.folder.finish(result);
    console.log(formatSummary(result, page));
    return conclude(result).exitCode;
  }

  save(result: RunResult): Promise<void> {
    const saved = this.saving.then(async () => {
      await this.folder.writeResults(result);
      // An abort is followed by a kill, which may come before cleanup ends.
      if (!result.interruptedBy || result.restored || this.pageIsSafe) return;
      this.pageIsSafe = true;
      await this.folder.writePage(result);
    });
    this.saving = saved.catch(() => undefined);
    return saved;
  }

  private testFor(check: Check): Mocha.Test {
    const perform = async (context: Mocha.Context): Promise<void> => {
      const { status, reason } = await this.run.perform(check);
      if (status === 'passed') return;
      if (status === 'skipped') context.skip();
      const error = new (status === 'failed' ? AssertionError : Error)(forTerminal(reason));
      error.stack = error.message;
      this.echoes.add(error);
      throw error;
    };
    return new Mocha.Test(check.title, function (this: Mocha.Context) {
      return perform(this);
    });
  }
}
