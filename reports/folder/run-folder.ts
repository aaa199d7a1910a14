import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type Mocha from 'mocha';
import { messageOf } from '../../core/scenario/outcomes.ts';
import type { CheckResult, RunResult } from '../../core/scenario/result.ts';
import { conclude } from '../../core/scenario/verdict.ts';
import type { Additions } from '../allure/additions.ts';
import { recordMocha } from '../allure/mocha-recorder.ts';
import { allureResults } from '../allure/results.ts';
import { bugComment, commentFileName } from '../comment.ts';
import { junitFile, type JunitOptions } from '../junit.ts';
import type { HistoryEntry } from '../merge/history.ts';
import { renderPage } from '../page/page.ts';
import { md5 } from '../text.ts';
import { verdictFile } from '../verdict-file.ts';
import { writeAtomically } from './atomic-write.ts';
import { releaseFolder } from './claim.ts';
import { assertReplaceable, fileNames, folderNames, prepareFolder } from './own-files.ts';
import { runFile } from './run-file.ts';

export interface RunFolder {
  /**
   * Attaches allure-mocha's reporter to a runner that has not started yet. Suites are titled `<bug id> <bug title>`
   * and tests `<check title>`.
   */
  listenTo(runner: Mocha.Runner): void;
  /** Writes everything but the page, each file atomically. Only those that have changed are written. */
  writeResults(run: RunResult): Promise<void>;
  /** Writes reverify-summary.html and returns its path. Of several calls, the last one wins. */
  writePage(run: RunResult): Promise<string>;
  /**
   * Writes everything, frees the folder for other runs, and returns the page's path. A failure is added to the run's
   * problems instead of being thrown.
   */
  finish(run: RunResult, options?: { page: boolean }): Promise<string | undefined>;
}

export class OpenRunFolder implements RunFolder {
  private readonly dir: string;
  /** The digest of each file written so far. */
  private readonly written = new Map<string, string>();
  private lastPage: Promise<unknown> = Promise.resolve();

  constructor(
    dir: string,
    private additionsTo: (check: CheckResult) => Additions | undefined = () => undefined,
    private readonly past: HistoryEntry[] = [],
    private readonly junit?: JunitOptions,
  ) {
    this.dir = resolve(dir);
    prepareFolder(this.dir);
  }

  listenTo(runner: Mocha.Runner): void {
    this.additionsTo = recordMocha(runner);
  }

  writeResults(run: RunResult): Promise<void> {
    // Synchronous, so that a call from a signal handler cannot interleave with another.
    return new Promise((done) => done(this.replaceFiles(this.filesOf(run))));
  }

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

  async finish(run: RunResult, { page } = { page: true }): Promise<string | undefined> {
    try {
      await this.writeResults(run);
      return page ? await this.writePage(run) : undefined;
    } catch (error) {
      run.problems.push(`The reports in ${this.dir} are incomplete: ${messageOf(error)}`);
      // No verdict is better than one that disagrees with the exit code.
      for (const file of [fileNames.verdict, fileNames.run])
        if (this.written.delete(file)) rmSync(join(this.dir, file), { force: true });
      await this.writeResults(run).catch(() => undefined);
      return undefined;
    } finally {
      releaseFolder(this.dir);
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
      .set(fileNames.junit, junitFile(run, this.junit))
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
