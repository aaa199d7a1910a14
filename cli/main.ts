import { createRequire } from 'node:module';
import { Command, CommanderError, type Option } from 'commander';
import { exitCodes } from '../core/scenario/verdict.ts';
import { exitCodeFor } from './failure.ts';
import { flags, type Flags, single } from './flags.ts';

const { version, description } = createRequire(import.meta.url)('reverify/package.json') as {
  version: string;
  description: string;
};

const target = [flags.config, flags.kubeconfig, flags.context, flags.hubKubeconfig, flags.installer];
const selection = [flags.bug, flags.component, flags.spec, flags.extraSpec];
const schedule = [
  flags.grep,
  flags.repeat,
  flags.exclude,
  flags.shard,
  flags.rerun,
  flags.jobs,
  flags.maxTime,
  flags.history,
];
const labShape = [flags.profile, flags.era, flags.kubernetes, flags.nodes, flags.fault, flags.crds];
const consent = [flags.allowDisruption, flags.disposable];
const twoClusters = [flags.broken, flags.fixed, ...consent];
const dir = single('--dir <dir>', "the lab's folder").makeOptionMandatory();

const examples = `
Examples:
  reverify run --lab                                 try the suite on local labs
  reverify plan --allow-disruption                   what a run would do to your cluster
  reverify run --bug BZ-1779348 --allow-disruption   verify one bug on it
  reverify restore                                   undo what a killed run left
  reverify report aws/ openstack/ --out release/     one verdict from several runs

Exit codes: 0 verified, 1 regression, 2 bad usage, 3 inconclusive, 130 and 143 interrupted.`;

/** Parses and delegates. Each command's code is loaded only when it is asked for. */
export async function main(argv: string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('reverify')
    .description(description)
    .version(version)
    .addHelpText('after', examples)
    .exitOverride();
  const add = <Given = Flags>(
    parent: Command,
    usage: string,
    summary: string,
    options: Option[],
    act: (given: Given, args: string[]) => Promise<number>,
  ): void => {
    const command = parent.command(usage).description(summary).addHelpText('after', examples);
    options.forEach((option) => command.addOption(option));
    command.action(async () => void (exitCode = await act(command.opts() as Given, command.args)));
  };

  add(
    program,
    'list',
    'list the bugs and their checks',
    [flags.config, ...selection, flags.grep, flags.json],
    async (given) => (await import('./commands/list.ts')).list(given),
  );
  add(
    program,
    'plan',
    'say what a run would do and cost, changing nothing',
    [...target, ...selection, ...schedule, ...consent, flags.pool, flags.require, flags.json],
    async (given) => (await import('./commands/plan.ts')).plan(given),
  );
  add(
    program,
    'run',
    'verify the bugs on a cluster, or on the lab',
    [
      ...target,
      ...selection,
      ...schedule,
      ...consent,
      flags.pool,
      flags.require,
      flags.out,
      flags.verbose,
      flags.pauseOnFailure,
      flags.lab,
      ...labShape,
    ],
    async (given) =>
      given.lab
        ? (await import('./commands/run-lab.ts')).runOnLabs(given)
        : (await import('./commands/run.ts')).run(given),
  );
  add(
    program,
    'restore',
    'undo what a run that died has left',
    [...target, flags.spec, flags.extraSpec, flags.dropRefused],
    async (given) => (await import('./commands/restore.ts')).restoreCluster(given),
  );
  add(
    program,
    'report <run-dir...>',
    'merge runs into one verdict and one report',
    [flags.out, flags.require, flags.history],
    async (given, dirs) => (await import('./commands/report.ts')).report(dirs, given),
  );
  add(
    program,
    'prove',
    'show that each check passes without its bug and fails with it, on labs or on two clusters',
    [...selection, flags.out, flags.era, flags.nodes, flags.fault, flags.crds, flags.brokenRelease, ...twoClusters],
    async (given) => (await import('./commands/prove.ts')).prove(given),
  );
  add<{ component: string; from?: string }>(
    program,
    'new <id>',
    'write a spec from a shell transcript, or the skeleton of one',
    [
      single('--component <name>', "the bug's component").makeOptionMandatory(),
      single('--from <file>', 'a pasted shell transcript of oc commands and their output'),
    ],
    async (given, [id = '']) => (await import('./commands/new.ts')).newSpec(id, given.component, given.from),
  );
  add(
    program,
    'record <spec.md>',
    'run a Markdown spec on a cluster that has the fix, and write in the output',
    [...target, ...consent, flags.verbose, flags.oneLab, flags.profile],
    async (given, [file = '']) => (await import('./commands/record.ts')).record(file, given),
  );
  const lab = program.command('lab').description('start or stop a local lab');
  add<Flags & { dir: string }>(
    lab,
    'up',
    'start a lab, and return when it is ready',
    [dir, ...labShape, flags.workers, flags.rebootTime, flags.without],
    async (given) => (await import('./commands/lab.ts')).labUp(given),
  );
  add<{ dir: string }>(lab, 'down', 'stop a lab and remove its files', [dir], async (given) =>
    (await import('./commands/lab.ts')).labDown(given.dir),
  );

  try {
    await program.parseAsync(argv);
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : exitCodes.usage;
    return exitCodeFor(error);
  }
}
