// What a verdict on a pool's config rests on.
import { isDeepStrictEqual } from 'node:util';
import { fieldPremise, Inconclusive, nodes, premise, type Cluster, type Kind, type Premise } from 'reverify';
import { isFromRun, show, whoWrote } from 'reverify/domain';
import { annotation, isMidUpdate, isReady, machineConfigPools } from 'reverify/node';
import { fileIn, pathsIn } from './ignition.ts';
import { kubeletConfigs, machineConfigs, sourcesOf } from './kinds.ts';
import type { KubeletConfig, MachineConfig } from './kinds.ts';
import { managingPool } from './membership.ts';

/** `stored` is the server's answer to the write. A setting that admission has added counts too. */
export function assumeAsSent(cluster: Cluster, sent: KubeletConfig['spec'], stored: KubeletConfig): Premise {
  const { name } = stored.metadata;
  const premises = [
    fieldPremise(cluster, kubeletConfigs, { name }, ['spec'], sent),
    premise(`KubeletConfig ${name} has only the settings that were sent`, async () => {
      const config = await cluster.find(kubeletConfigs, { name });
      const added = Object.entries({ ...stored.spec.kubeletConfig, ...config?.spec.kubeletConfig }).filter(
        ([field]) => !(field in (sent.kubeletConfig ?? {})),
      );
      if (added.length === 0) return undefined;
      const culprit = await whoWrote(cluster, kubeletConfigs, { name }, ['spec', 'kubeletConfig', added[0]?.[0] ?? '']);
      return `Someone else${culprit || ', or an admission webhook,'} added ${show(Object.fromEntries(added))}.`;
    }),
  ];
  return { release: () => premises.forEach((each) => each.release()) };
}

/**
 * Says whose config beats a file of ours in the pool. That our MachineConfig is missing, or loses to another of ours,
 * is not said: that is what some bugs do.
 */
export async function overridingOf(cluster: Cluster, pool: string, machineConfig: string): Promise<string | undefined> {
  const find = (name: string): Promise<MachineConfig | undefined> => cluster.find(machineConfigs, { name });
  const present = await cluster.get(machineConfigPools, { name: pool });
  const target = present.spec.configuration?.name;
  if (!target || !sourcesOf(present).includes(machineConfig)) return undefined;
  const [ours, rendered] = await Promise.all([find(machineConfig), find(target)]);
  const path = pathsIn(ours).find((file) => fileIn(rendered, file) !== fileIn(ours, file));
  if (!path) return undefined;

  // Only a later name can win. An earlier one that agrees with the target shows that the target is not current yet.
  const sources = await Promise.all(
    sourcesOf(present)
      .filter((source) => source > machineConfig)
      .map(find),
  );
  const winner = sources.findLast((source) => source && fileIn(source, path) === fileIn(rendered, path));
  if (!winner) return undefined;
  const owner = winner.metadata.ownerReferences?.find(({ kind }) => kind === kubeletConfigs.kind);
  const [kind, name]: [Kind, string] = owner ? [kubeletConfigs, owner.name] : [machineConfigs, winner.metadata.name];
  if (isFromRun(await cluster.find(kind, { name }), cluster.runId)) return undefined;
  const manager = await whoWrote(cluster, kind, { name }, ['spec']);
  return `In pool ${pool}, ${kind.kind} ${name}${manager} overrides the ${path} of ${machineConfig}.`;
}

export async function requireNotOverridden(cluster: Cluster, pool: string, machineConfig: string): Promise<void> {
  const overriding = await overridingOf(cluster, pool, machineConfig);
  if (overriding) throw new Inconclusive(`${overriding} So ours cannot reach a node.`);
}

/** The pool follows what the operator generated from this config, as it is now. It replaces the pool's earlier one. */
export async function assumeInForce(cluster: Cluster, pool: string, machineConfig: string): Promise<void> {
  const name = { name: machineConfig };
  const seen = await cluster.find(machineConfigs, name);
  premise(`our config is the one in force on pool ${pool}`, async () => {
    const present = await cluster.find(machineConfigs, name);
    return seen && present && !isDeepStrictEqual(present.spec.config, seen.spec.config)
      ? `Someone else${await whoWrote(cluster, machineConfigs, name, ['spec'])} rewrote MachineConfig ${machineConfig}.`
      : overridingOf(cluster, pool, machineConfig);
  });
}

/** The node is still in the pool, up, and on the rendered config that the rollout ended with. */
export function assumeNodeStays(cluster: Cluster, name: string, pool: string, rendered: string | undefined): Premise {
  return premise(`node ${name} runs our config`, async () => {
    const node = await cluster.find(nodes, { name });
    if (!node || node.metadata.deletionTimestamp) return 'It was deleted by someone else.';
    const home = managingPool(node, await cluster.list(machineConfigPools));
    if (home !== pool) return `It has left pool ${pool} for ${home ? `pool ${home}` : 'none'}.`;
    const [desired, state, reason] = ['desiredConfig', 'state', 'reason'].map((key) => annotation(node, key));
    if (desired !== rendered) return `It was moved on from ${rendered} to ${desired}.`;
    if (isMidUpdate(node)) return `Its state is ${state}${reason ? `: ${reason}` : '.'}`;
    return isReady(node) ? undefined : 'It is not Ready.';
  });
}
