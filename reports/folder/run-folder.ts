import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type Mocha from 'mocha';
import { messageOf } from '../../core/scenario/outcomes.ts';
import type { CheckResult, RunResult } from '../../core/scenario/result.ts';
import { conclude } from '../../core/scenario/verdict.ts';
import type { Additions } from '../allure/additions.ts';
import { recordMocha } from '../allure/mocha-recorder.ts';
import { allureResults } from '../allure/results.ts';
import { bugComment, commentFileName } from '../comment.ts';
import { junitFile, type JunitOptions } from '../junit.ts';
import { saveHistory, type HistoryEntry } from '../history/history.ts';
import { withTrends } from '../history/trends.ts';
import { renderPage } from '../page/page.ts';
import { md5 } from '../text.ts';
import { verdictFile } from '../verdict-file.ts';
import { writeAtomically } from '../stored/atomic-write.ts';
import { FolderInUse, lockFolder, unlockFolder } from './lock.ts';
import { assertReplaceable, fileNames, folderNames } from './own-files.ts';
import { runFile } from '../stored/run-file.ts';

export interface ReportOptions {
  /** The path of a history file to read and extend. */
  history?: string;
  junit?: JunitOptions;
}

/** A prepared output folder. Its run is compared with the `past`, and added to the history when it finishes. */
export class RunFolder {
  /** The digest of each file written so far. */
  private readonly written = new Map<string, string>();
  private lastPage: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly dir: string,
    private readonly options: ReportOptions,
    private readonly past: HistoryEntry[],
    private additionsTo: (check: CheckResult) => Additions | undefined = () => undefined,
  ) {}

  /**
   * Attaches allure-mocha's reporter to a runner that has not started yet. Suites are titled `<bug id> <bug title>`
   * and tests `<check title>`.
   */
  listenTo(runner: Mocha.Runner): void {
    this.additionsTo = recordMocha(runner);
  }

  /** Writes everything but the page, each file atomically. Only those that have changed are written. */
  async writeResults(run: RunResult): Promise<void> {
    const files = this.filesOf(run);
    // The lock may have been lost while this process was suspended.
    await lockFolder(this.dir);
    this.replaceFiles(files);
  }

  /** Writes reverify-summary.html and returns its path. Of several calls, the last one wins. */
  writePage(run: RunResult): Promise<string> {
    const path = join(this.dir, fileNames.page);
    const rendering = renderPage(run, allureResults(run, this.additionsTo), this.past);
    const writing = Promise.allSettled([rendering, this.lastPage]).then(async () => {
      writeAtomically(path, await rendering);
      return path;
    });
    this.lastPage = writing;
    return writing;
  }

  /**
   * Writes everything, frees the folder for other runs, and returns the page's path. A failure is added to the run's
   * problems instead of being thrown.
   */
  async finish(run: RunResult, { page } = { page: true }): Promise<string | undefined> {
    const noteProblem = (text: string): void => void run.problems.push({ kind: 'other', text });
    const { history } = this.options;
    if (history !== undefined) {
      run.checks = withTrends(run, this.past);
      await saveHistory(history, run).catch((error: unknown) =>
        noteProblem(`The history in ${history} was not extended: ${messageOf(error)}.`),
      );
    }
    try {
      await this.writeResults(run);
      return page ? await this.writePage(run) : undefined;
    } catch (error) {
      noteProblem(`The reports in ${this.dir} are incomplete: ${messageOf(error)}`);
      if (error instanceof FolderInUse) return undefined;
      // No verdict is better than one that disagrees with the exit code.
      for (const file of [fileNames.verdict, fileNames.run])
        if (this.written.delete(file)) rmSync(join(this.dir, file), { force: true });
      await this.writeResults(run).catch(() => undefined);
      return undefined;
    } finally {
      unlockFolder(this.dir);
    }
  }

  /** In the order of writing: once run.json says that the run finished, the rest is there. */
  private filesOf(run: RunResult): Map<string, string | Buffer> {
    const files = new Map<string, string | Buffer>();
    const { attachments, results } = allureResults(run, this.additionsTo);
    for (const [name, content] of attachments) files.set(join(folderNames.allure, name), content);
    for (const result of results.values()) {
      files.set(join(folderNames.allure, `${result.uuid}-result.json`), JSON.stringify(result));
    }
    for (const bug of conclude(run).bugs) {
      files.set(join(folderNames.comments, commentFileName(bug.id)), bugComment(bug, run));
    }
    return files
      .set(fileNames.junit, junitFile(run, this.options.junit))
      .set(fileNames.verdict, verdictFile(run))
      .set(fileNames.run, runFile(run));
  }

  private replaceFiles(files: Map<string, string | Buffer>): void {
    for (const file of files.keys()) if (!this.written.has(file)) assertReplaceable(this.dir, file);
    for (const file of this.written.keys()) {
      if (files.has(file)) continue;
      rmSync(join(this.dir, file), { force: true });
      this.written.delete(file);
    }
    for (const [file, content] of files) {
      const digest = md5(content);
      if (this.written.get(file) === digest) continue;
      mkdirSync(dirname(join(this.dir, file)), { recursive: true });
      writeAtomically(join(this.dir, file), content);
      this.written.set(file, digest);
    }
  }
}
