import { join } from 'node:path';
import pMap from 'p-map';
import type { Bug } from '../../helpers/run/catalog.ts';
import { messageOf, UsageError } from '../../helpers/scenario/outcomes.ts';
import { exitCodes } from '../../helpers/scenario/verdict.ts';
import { differences, labFaults, planLab, snapshot, type LabOptions } from '../../lab/index.ts';
import { readRun } from '../../reports/index.ts';
import { formatProof, judgeProof, type Trial } from '../../reports/proof.ts';
import type { Flags } from '../flags.ts';
import { labEnvironment, runAgainst, scratchFolder, withLab } from '../lab-run.ts';
import { listenForInterruption } from '../signals.ts';
import { loadSelection } from '../specs.ts';

/** Labs mostly wait, but starting one keeps a core busy. */
const labsAtOnce = 3;

/** Runs each check on a healthy lab and on one with its bug. */
export async function prove(flags: Flags): Promise<number> {
  const { settings, selection } = await loadSelection(flags, labEnvironment);
  const bugs = [...new Set(selection.checks.map(({ bug }) => bug))];
  if (flags.fault && (flags.fault.length > 1 || bugs.length > 1))
    throw new UsageError('--fault names the one fault for one selected bug.');
  const faults = await labFaults();
  const faultOf = ({ id }: Bug): (typeof faults)[number] | undefined =>
    faults.find(({ name }) => name.toUpperCase() === (flags.fault?.[0] ?? id).toUpperCase());
  const interruption = listenForInterruption();
  await using scratch = await scratchFolder();

  const lab = (name: string, profile: string | undefined, faultNames: string[] = []): LabOptions => ({
    dir: join(scratch.path, `lab-${name}`),
    profile,
    faults: faultNames,
    era: flags.era,
    nodes: flags.nodes,
    crds: flags.crds,
  });
  const profiles = [...new Set(bugs.flatMap((bug) => faultOf(bug)?.profile ?? []))];
  const trials = [
    ...profiles.map((profile) => ({
      name: `healthy-${profile}`,
      lab: lab(profile, profile),
      bugs: bugs.filter((bug) => faultOf(bug)?.profile === profile),
    })),
    ...bugs.flatMap((bug) => {
      const fault = faultOf(bug);
      return fault ? [{ name: `with-${bug.id}`, lab: lab(bug.id, fault.profile, [fault.name]), bugs: [bug] }] : [];
    }),
  ];
  for (const options of [
    lab('given', faults.find(({ name }) => name === flags.fault?.[0])?.profile, flags.fault),
    ...trials.map((trial) => trial.lab),
  ])
    await planLab(options);

  const tryOut = async ({ name, lab: options, bugs: tried }: (typeof trials)[number]): Promise<[string, Trial]> => {
    const out = join(settings.out ?? scratch.path, name);
    const trial = await withLab({ ...options, signal: interruption.signal }, async (started): Promise<Trial> => {
      const before = await snapshot(started);
      await runAgainst(
        started,
        { spec: flags.spec, bug: tried.map(({ id }) => id), out },
        interruption,
        () => undefined,
      );
      return { run: await readRun(out), changes: differences(before, await snapshot(started)) };
    }).catch((error: unknown): Trial => ({ trouble: messageOf(error) }));
    if (!interruption.by) console.log(`Ran ${name}`);
    return [name, trial];
  };
  console.log(`Proving ${selection.checks.length} checks on ${trials.length} labs.`);
  const done = new Map(await pMap(trials, tryOut, { concurrency: labsAtOnce }));
  if (interruption.by) return exitCodes[interruption.by];

  const proofs = selection.checks.map((check) =>
    judgeProof(check, done.get(`healthy-${faultOf(check.bug)?.profile}`), done.get(`with-${check.bug.id}`)),
  );
  console.log(formatProof(proofs));
  return proofs.every(({ objections }) => objections.length === 0) ? 0 : exitCodes.regression;
}
