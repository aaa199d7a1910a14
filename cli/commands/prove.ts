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

type Fault = Awaited<ReturnType<typeof labFaults>>[number];

interface Conditions extends Pick<LabOptions, 'era'> {
  profile: string;
  runFlags?: NonNullable<Fault['proof']>['flags'];
}

/** A fault's own era serves its own bug, unless the flags ask for another, or for what only the current one has. */
export function conditionsFor({ profile, proof }: Fault, flags: Flags): Conditions {
  const isFree = !flags.fault && flags.nodes !== 'real' && !flags.crds;
  const era = flags.era ?? (isFree ? proof?.era : undefined);
  return { profile, era, runFlags: proof && era === proof.era ? proof.flags : undefined };
}

/** Runs each check on a healthy lab and on one with its bug. */
export async function prove(flags: Flags): Promise<number> {
  const { settings, selection } = await loadSelection(flags, labEnvironment);
  const bugs = [...new Set(selection.checks.map(({ bug }) => bug))];
  if (flags.fault && (flags.fault.length > 1 || bugs.length > 1))
    throw new UsageError('--fault names the one fault for one selected bug.');
  const faults = await labFaults();
  const faultOf = ({ id }: Bug): Fault | undefined =>
    faults.find(({ name }) => name.toUpperCase() === (flags.fault?.[0] ?? id).toUpperCase());
  const interruption = listenForInterruption();
  await using scratch = await scratchFolder();

  const lab = (name: string, { profile, era }: Partial<Conditions>, faultNames: string[] = []): LabOptions => ({
    dir: join(scratch.path, `lab-${name}`),
    profile,
    faults: faultNames,
    era,
    nodes: flags.nodes,
    crds: flags.crds,
  });
  const provable = bugs.flatMap((bug) => {
    const fault = faultOf(bug);
    return fault ? [{ bug, fault, conditions: conditionsFor(fault, flags) }] : [];
  });
  const healthyName = ({ profile, era, runFlags }: Conditions): string => {
    const isShared = provable.some(({ conditions }) => conditions.profile === profile && !conditions.runFlags);
    return ['healthy', profile, ...(runFlags && isShared ? [era, ...Object.values(runFlags)] : [])].join('-');
  };
  const healthy = new Map(provable.map(({ conditions }) => [healthyName(conditions), conditions]));
  const trials = [
    ...[...healthy].map(([name, conditions]) => ({
      name,
      lab: lab(name.replace('healthy-', ''), conditions),
      runFlags: conditions.runFlags,
      bugs: provable.filter((each) => healthyName(each.conditions) === name).map(({ bug }) => bug),
    })),
    ...provable.map(({ bug, fault, conditions }) => ({
      name: `with-${bug.id}`,
      lab: lab(bug.id, conditions, [fault.name]),
      runFlags: conditions.runFlags,
      bugs: [bug],
    })),
  ];
  const given = { profile: faults.find(({ name }) => name === flags.fault?.[0])?.profile, era: flags.era };
  for (const options of [lab('given', given, flags.fault), ...trials.map((trial) => trial.lab)]) await planLab(options);

  const tryOut = async ({
    name,
    lab: options,
    runFlags,
    bugs: tried,
  }: (typeof trials)[number]): Promise<[string, Trial]> => {
    const out = join(settings.out ?? scratch.path, name);
    const trial = await withLab({ ...options, signal: interruption.signal }, async (started): Promise<Trial> => {
      const before = await snapshot(started);
      await runAgainst(
        started,
        { ...runFlags, spec: flags.spec, bug: tried.map(({ id }) => id), out },
        interruption,
        () => undefined,
      );
      return { run: await readRun(out), changes: differences(before, await snapshot(started)) };
    }).catch((error: unknown): Trial => ({ trouble: messageOf(error) }));
    if (!interruption.by) console.log(`Ran ${name}`);
    return [name, trial];
  };
  console.log(`Proving ${selection.checks.length} checks on ${trials.length} labs.`);
  for (const { bug, conditions } of provable) {
    const written = Object.entries(conditions.runFlags ?? {}).map(([flag, value]) => `--${flag} ${value}`);
    if (conditions.runFlags) console.log(`${bug.id} is tried in the era ${conditions.era}: ${written.join(' ')}`);
  }
  const done = new Map(await pMap(trials, tryOut, { concurrency: labsAtOnce }));
  if (interruption.by) return exitCodes[interruption.by];

  const proofs = selection.checks.map((check) => {
    const conditions = provable.find(({ bug }) => bug === check.bug)?.conditions;
    return judgeProof(check, conditions && done.get(healthyName(conditions)), done.get(`with-${check.bug.id}`));
  });
  console.log(formatProof(proofs));
  return proofs.every(({ objections }) => objections.length === 0) ? 0 : exitCodes.regression;
}
