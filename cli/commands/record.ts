import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { limitMiB } from '../../core/markdown/load.ts';
import { parseSpec, refusalAt } from '../../core/markdown/parse.ts';
import { Run } from '../../core/run/run.ts';
import { Inconclusive, messageOf, UsageError } from '../../core/scenario/outcomes.ts';
import type { RunResult } from '../../core/scenario/result.ts';
import { exitCodes } from '../../core/scenario/verdict.ts';
import { readLimited, readTextFile } from '../../core/settings/text-file.ts';
import { forTerminal } from '../../reports/console-progress.ts';
import { RunConsole } from '../../reports/console.ts';
import { writeAtomically } from '../../reports/stored/atomic-write.ts';
import { count } from '../../reports/text.ts';
import type { Flags } from '../flags.ts';
import { labEnvironment, scratchFolder, withLab } from '../lab-run.ts';
import { Recording } from '../record/recording.ts';
import { savedLike, withChanges } from '../record/rewrite.ts';
import { settingsFor } from '../settings.ts';
import { listenForInterruption, type Interruption } from '../signals.ts';
import { loadBugs } from '../specs.ts';

/** Runs a spec on a cluster that has the fix, and writes in the output that it sees. */
export async function record(file: string, flags: Flags): Promise<number> {
  if (!file.endsWith('.md')) throw new UsageError(`Only a Markdown spec can be recorded, and ${file} is none.`);
  if (flags.profile && !flags.lab) throw new UsageError('--profile goes with --lab.');
  const text = readTextFile(file, 'spec', limitMiB);
  const original = readLimited(file, limitMiB);
  if (parseSpec(text, file, { toRecord: true }).frontMatter.draft)
    throw refusalAt(
      file,
      text.split('\n').findIndex((line) => line.startsWith('draft')) + 1,
      'A draft never runs. Read it, and remove "draft: true".',
    );

  const recording = new Recording(text);
  const interruption = listenForInterruption();
  await using scratch = await scratchFolder();
  const runWith = (given: Flags, env?: NodeJS.ProcessEnv): Promise<RunResult> =>
    runOnce(file, given, env, recording, interruption);
  const lab = {
    dir: join(scratch.path, 'lab'),
    profile: flags.profile,
    signal: interruption.signal,
    onProgress: console.log,
  };
  const { checks, problems } = await (flags.lab
    ? withLab(lab, ({ settingsFile }) => runWith({ ...flags, config: settingsFile, disposable: true }, labEnvironment))
    : runWith(flags));

  for (const problem of problems) console.error(`error: ${forTerminal(problem.text)}`);
  if (interruption.by || checks[0]?.status !== 'passed') {
    console.error(`The spec did not run to its end, so ${file} is unchanged.`);
    return exitCodes[interruption.by ?? 'inconclusive'];
  }
  const recorded = withChanges(text, recording.changes);
  const patch = createTwoFilesPatch(file, file, text, recorded, undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
  });
  if (recorded === text) console.log(`All output still matches, so ${file} is unchanged.`);
  else {
    const bytes = savedLike(original, recorded);
    if (bytes.length > limitMiB * 1024 * 1024)
      throw new Inconclusive(
        `With this output ${file} would be larger than ${limitMiB} MiB, so it is unchanged. Filter the output.`,
      );
    console.log(`\n${forTerminal(patch)}`);
    if (!original.equals(readLimited(file, limitMiB)))
      throw new Inconclusive(`${file} was edited meanwhile, so this is not written to it.`);
    writeAtomically(realpathSync(file), bytes);
    console.log(`Recorded the output of ${count(recording.changes.size, 'command')}. Check that it shows the fix.`);
  }
  for (const { text } of recording.withheld)
    console.log(forTerminal(`The output of this command may show a secret, so it is left out: ${text}`));
  try {
    parseSpec(recorded, file);
  } catch (error) {
    throw new Inconclusive(`The spec is not finished. ${messageOf(error)}`);
  }
  return problems.length > 0 ? exitCodes.inconclusive : 0;
}

/** An ordinary run, with the gate and the cleanup, but with no reports: a recording verifies nothing. */
async function runOnce(
  file: string,
  flags: Flags,
  env: NodeJS.ProcessEnv | undefined,
  { recorder }: Recording,
  interruption: Interruption,
): Promise<RunResult> {
  const loaded = await settingsFor(flags, env);
  const bugs = await loadBugs([realpathSync(file)], undefined, recorder);
  const selection = {
    checks: bugs.flatMap(({ checks }) => checks),
    required: [],
    named: [],
    informing: [],
    warnings: loaded.warnings,
  };
  const listener = Object.assign(new RunConsole(process.stdout, loaded.settings.verbose), {
    save: () => Promise.resolve(),
  });
  const run = new Run(loaded.settings, selection, listener);
  interruption.signal.throwIfAborted();
  interruption.signal.addEventListener('abort', () => run.interrupt(interruption.by ?? 'SIGINT'));
  await run.begin();
  for (const check of selection.checks) await run.runCheck(check);
  return run.end();
}
