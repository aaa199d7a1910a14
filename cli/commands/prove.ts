import { exitCodes } from '../../core/scenario/verdict.ts';
import { formatProof } from '../../reports/proof.ts';
import type { Flags } from '../flags.ts';
import { proveOnClusters } from '../prove/on-clusters.ts';
import { proveOnLabs } from '../prove/on-labs.ts';

/** Shows that each check passes without its bug and fails with it. */
export async function prove(flags: Flags): Promise<number> {
  const isOnClusters = flags.broken !== undefined || flags.fixed !== undefined;
  const { proofs, interruption } = await (isOnClusters ? proveOnClusters(flags) : proveOnLabs(flags));
  if (interruption.by) return exitCodes[interruption.by];
  console.log(formatProof(proofs));
  return proofs.every(({ objections }) => objections.length === 0) ? 0 : exitCodes.regression;
}
