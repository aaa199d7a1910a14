import { AssertionError } from 'chai';
import type Mocha from 'mocha';
import { checkOf, runChecksWith, type Check, type TestContext } from '../core/run/catalog.ts';
import { Run, type RunListener } from '../core/run/run.ts';
import { messageOf } from '../core/scenario/outcomes.ts';
import type { RunResult } from '../core/scenario/result.ts';
import { endCheckWith } from '../core/scenario/scope.ts';
import { conclude } from '../core/scenario/verdict.ts';
import { forTerminal } from '../reports/console-progress.ts';
import { RunConsole } from '../reports/console.ts';
import { openRunFolder, type RunFolder } from '../reports/index.ts';
import { formatSummary } from '../reports/summary.ts';
import { arrange, checksIn } from './mocha-suites.ts';
import { pauseOnTerminal } from './pause.ts';
import { onStopSignal } from './signals.ts';
import { outFolder, type Chosen } from './specs.ts';

const hookTimeAfterSignalMs = 3000;

/** Joins a run to mocha's runner. `reverify run` and `npx mocha` are both this, so they share rules, results and exit codes. */
export class MochaRun extends RunConsole implements RunListener {
  pause: RunListener['pause'];
  private readonly run: Run;
  private folder!: RunFolder;
  private saving: Promise<unknown> = Promise.resolve();
  private pageIsSafe = false;
  private interrupted = false;
  private hookAtWork?: Mocha.Hook;
  /** The errors that only tell mocha what the run has concluded already. */
  private readonly echoes = new WeakSet<Error>();

  private constructor(private readonly chosen: Chosen) {
    super(process.stdout, chosen.settings.verbose);
    this.run = new Run(chosen.settings, chosen.selection, this);
  }

  /** Throws for bad usage, with nothing changed. */
  static async open(chosen: Chosen, { pauseOnFailure = false } = {}): Promise<MochaRun> {
    const opened = new MochaRun(chosen);
    if (pauseOnFailure) opened.pause = pauseOnTerminal((advice) => opened.say(advice));
    opened.folder = await openRunFolder(outFolder(chosen.settings), chosen.settings);
    await opened.folder.writeResults(opened.run.result());
    onStopSignal((signal) => {
      opened.interrupted = true;
      opened.run.interrupt(signal);
      opened.hurryHook();
    });
    return opened;
  }

  /** Takes over a runner that has not started, and plans the run. */
  async begin(runner: Mocha.Runner): Promise<void> {
    arrange(runner.suite, this.chosen.selection);
    runChecksWith((check, context) => this.tellMocha(check, context));
    this.noteLeftOut(runner);
    this.watchHooks(runner);
    this.catchStrayErrors(runner);
    this.folder.listenTo(runner);
    await this.run.begin();
  }

  /** Writes the reports, and returns the exit code. */
  async end(): Promise<number> {
    const result = await this.run.end();
    await this.saving;
    const page = await this.folder.finish(result, this.chosen.settings);
    console.log(formatSummary(result, page));
    return conclude(result).exitCode;
  }

  save(result: RunResult): Promise<void> {
    const saved = this.saving.then(async () => {
      await this.folder.writeResults(result);
      // An abort is followed by a kill, which may come before cleanup ends.
      if (!result.interruptedBy || result.restored || this.pageIsSafe || !this.chosen.settings.page) return;
      this.pageIsSafe = true;
      await this.folder.writePage(result);
    });
    this.saving = saved.catch(() => undefined);
    return saved;
  }

  private async tellMocha(check: Check, context: TestContext): Promise<void> {
    const { status, reason } = await this.run.runCheck(check);
    if (status === 'passed') return;
    if (status === 'skipped') context.skip();
    const error = new (status === 'failed' ? AssertionError : Error)(forTerminal(reason));
    error.stack = error.message;
    this.echoes.add(error);
    throw error;
  }

  /** Mocha would swallow a rejection, and for an exception go on to the next test while the check still runs. */
  private catchStrayErrors(runner: Mocha.Runner): void {
    const hear = (error: unknown): void => void (endCheckWith(error) || this.run.noteCrash(error));
    process.on('unhandledRejection', hear);
    const handlers = runner as unknown as { uncaught: (error: unknown) => void };
    const { uncaught } = handlers;
    handlers.uncaught = (error): void => (this.hookAtWork ? uncaught(error) : hear(error));
  }

  private noteLeftOut(runner: Mocha.Runner): void {
    const leaveOut = (test: Mocha.Test, reason: string): void => {
      const check = checkOf(test);
      if (check) this.run.leaveOut(check, 'skipped', reason);
    };
    runner.suite.eachTest((test) => {
      // The runner says how many tests of a suite its --grep lets through, and so is asked about a suite of one.
      const alone = { eachTest: (visit: (test: Mocha.Test) => void) => visit(test) } as Mocha.Suite;
      const check = checkOf(test);
      if (check && runner.grepTotal(alone) === 0) this.run.leaveOutByGrep(check);
    });
    const skip = (test: Mocha.Test): void => leaveOut(test, 'Skipped by its spec, through mocha.');
    // Known at once, since checks that overlap start before mocha gets to them.
    runner.suite.eachTest((test) => test.isPending() && skip(test));
    runner.on('pending', skip);
    runner.on('start', () => {
      const kept = new Set(checksIn(runner.suite));
      const dropped = this.chosen.selection.checks.filter((check) => !kept.has(check));
      for (const check of dropped) this.run.leaveOut(check, 'skipped', 'Left out by an .only elsewhere.');
      if (dropped.length > 0)
        this.run.noteProblem(
          'An .only in a spec has left checks out. Take it away, and choose with --bug.',
          'incomplete',
        );
    });
  }

  private watchHooks(runner: Mocha.Runner): void {
    const done = new Set<Check | undefined>();
    let current: Check | undefined;
    runner.on('test', (test) => {
      done.add(current);
      current = checkOf(test);
      done.delete(current);
    });
    runner.on('hook', (hook) => {
      this.hookAtWork = hook;
      // Mocha takes a time-out of zero for none.
      hook.timeout(Math.max(1, Math.min(hook.timeout() || this.chosen.settings.deadlines.check, this.run.timeLeftMs)));
      this.hurryHook();
    });
    runner.on('hook end', () => (this.hookAtWork = undefined));
    runner.on('fail', (runnable: Mocha.Test | Mocha.Hook, error: Error) => {
      if (this.echoes.has(error)) return;
      if (runnable.type !== 'hook' || !runnable.parent) {
        if (runnable.type !== 'test' || checkOf(runnable)) return this.run.noteCrash(error);
        return this.run.noteProblem(
          `The mocha test "${runnable.fullTitle()}", which is no check, failed: ${messageOf(error)}`,
        );
      }
      this.hookAtWork = undefined;
      // A hook for each test has nothing to do with those that are over, but mocha gives up those still to come.
      const isForEach = /^"\w+ each"/.test(runnable.title);
      const checks = checksIn(runnable.parent).filter((check) => !(isForEach && done.has(check)));
      const reason = `The ${runnable.title} failed: ${messageOf(error)}`;
      for (const check of checks) this.run.noteFailedHook(check, reason);
      if (checks.length === 0) this.run.noteProblem(reason);
    });
  }

  /** No signal reaches a hook, so after one mocha is told to give it up soon. */
  private hurryHook(): void {
    if (this.interrupted) this.hookAtWork?.timeout(hookTimeAfterSignalMs);
  }
}
