import { join } from 'node:path';
import { select, type Selection } from '../../core/run/selection.ts';
import { messageOf, UsageError } from '../../core/scenario/outcomes.ts';
import { expandHome } from '../../core/settings/load.ts';
import { emptyRunFolder, readRun } from '../../reports/index.ts';
import { judgeProof, redFromCluster, type Proof, type Trial } from '../../reports/proof.ts';
import { childRun } from '../child-run.ts';
import type { Flags } from '../flags.ts';
import { listenForInterruption, type Interruption } from '../signals.ts';
import { specFiles } from '../spec-files.ts';
import { loadBugs, outFolder } from '../specs.ts';
import { requireTwoClusters } from './distinct.ts';
import { givenCluster, isWithheld, type GivenCluster } from './given-cluster.ts';

/** Runs each check live on two clusters of the user's, side by side. */
export async function proveOnClusters(flags: Flags): Promise<{ proofs: Proof[]; interruption: Interruption }> {
  if (flags.broken === undefined || flags.fixed === undefined)
    throw new UsageError('--broken and --fixed go together: a cluster that has the bug, and one that has the fix.');
  const { bug, component, spec, extraSpec, allowDisruption, disposable } = flags;
  const shared = { bug, component, spec, extraSpec, allowDisruption, disposable };
  const broken = await givenCluster('broken', flags.broken, shared);
  const fixed = await givenCluster('fixed', flags.fixed, shared);
  const { checks } = await commonSelection(broken, fixed);
  for (const name of Object.keys(process.env).filter(isWithheld))
    console.error(`warning: ${name} is not used with --broken and --fixed. Put it in their settings files.`);
  await requireTwoClusters([broken, fixed]);
  const outOf = ({ side }: GivenCluster): string => join(expandHome(outFolder(flags)), side);
  for (const given of [broken, fixed]) await emptyRunFolder(outOf(given));

  const interruption = listenForInterruption();
  // A bug that is named also runs on a cluster older than its fix.
  const named = [...new Set(checks.map((check) => check.bug.id))];
  const runOn = async (given: GivenCluster): Promise<Trial> => {
    const out = outOf(given);
    const say = (line: string): void => void (line && console.log(`${`[${given.side}]`.padEnd(9)}${line}`));
    try {
      await childRun({ ...given.flags, bug: named, out }, given.env, interruption, say);
      // Other people are at work on a live cluster, so only the run's ledger can say what it has left.
      return { run: await readRun(out), changes: [] };
    } catch (error) {
      return { trouble: messageOf(error) };
    }
  };
  const [withBug, healthy] = await Promise.all([runOn(broken), runOn(fixed)]);
  const proofs = checks.map((check) => judgeProof(check, { healthy, withBug, redFrom: redFromCluster(withBug) }));
  return { proofs, interruption };
}

/** Settings files may select too, and must agree. */
async function commonSelection({ loaded: broken }: GivenCluster, { loaded: fixed }: GivenCluster): Promise<Selection> {
  const requireSame = (what: string, flags: string, one: string[], other: string[]): void => {
    const odd = [...one, ...other].find((item) => one.includes(item) !== other.includes(item));
    if (odd)
      throw new UsageError(`--broken and --fixed select different ${what}, such as ${odd}. Choose with ${flags}.`);
  };
  const files = specFiles(fixed.settings);
  requireSame('specs', '--spec and --extra-spec', specFiles(broken.settings), files);
  const bugs = await loadBugs(files);
  const idsIn = ({ checks }: Selection): string[] => checks.map(({ bug }) => bug.id);
  const selection = select(bugs, fixed);
  requireSame('bugs', '--bug and --component', idsIn(select(bugs, broken)), idsIn(selection));
  return selection;
}
