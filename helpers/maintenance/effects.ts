// What a NodeMaintenance disturbs, and the mark that a run leaves on a node.
import { nodes, type Cluster, type Path } from 'reverify';
import { effectsOn, ignoring, runIdSchema, subjectOf, type EffectRule, type Trace } from 'reverify/domain';
import { lossOn } from 'reverify/node';
import { generations, privateTaintKey, type NodeMaintenance } from './kinds.ts';
import { nodeOutOfMaintenance } from './settling.ts';

/** A spec's manifest may lack anything. */
const nodeOf = (maintenance?: Partial<NodeMaintenance>): string | undefined => maintenance?.spec?.nodeName;

export const effects: EffectRule[] = generations.map(({ kind }) =>
  effectsOn(kind, async ({ before, after }, cluster) => {
    const [former, node] = [nodeOf(before), nodeOf(after)];
    if (!node || node === former) return undefined;
    const [loss, present] = await Promise.all([
      lossOn(cluster, node),
      cluster.find(nodes, { name: node }).catch(ignoring(403)),
    ]);
    const harm =
      (former && `leaves node ${former} cordoned`) ??
      (loss && `evicts ${loss}`) ??
      (present?.spec?.unschedulable ? 'in the end lifts the cordon that it already has' : undefined);
    return {
      disturbs: `drains node ${node}`,
      permanent: harm && `drains node ${node} and ${harm}`,
      settles: [nodeOutOfMaintenance({ node, apiVersion: kind.apiVersion })],
    };
  }),
);

export async function privateTaints(cluster: Cluster): Promise<Trace[]> {
  return (await cluster.list(nodes)).flatMap(({ metadata, spec }) =>
    (spec?.taints ?? []).flatMap(({ key, value = '', effect }): Trace[] => {
      if (key !== privateTaintKey || !runIdSchema.safeParse(value).success) return [];
      const written = { key, value, effect };
      const edits = [{ path: ['spec', 'taints', [written]] satisfies Path, before: null, written, made: 1 }];
      const step = { action: 'edit' as const, subject: subjectOf(nodes, metadata), uid: metadata.uid ?? '', edits };
      return [{ runId: value, undone: 'last', step }];
    }),
  );
}
