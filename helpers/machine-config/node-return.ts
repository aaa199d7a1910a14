// A node that does not come back from its reboot: whose fault that is, and what can be learnt of it from outside.
import { conditionOf, nodes, premise, type Cluster, type Node, type Premise } from 'reverify';
import { listSome } from 'reverify/domain';
import { annotation, isMidUpdate, isReady, machineConfigPools, type MachineConfigPool } from 'reverify/node';
import { fileIn, pathsIn } from './ignition.ts';
import { machineConfigs, sourcesOf } from './kinds.ts';
import { assumeInForce } from './premises.ts';

/** It was drained for the pool's target, and is down. One that went down before its drain ended never got the config. */
export function isAway(node: Node, pool: MachineConfigPool | undefined): boolean {
  return (
    !isReady(node) &&
    annotation(node, 'state') === 'Working' &&
    annotation(node, 'desiredConfig') === pool?.spec.configuration?.name &&
    annotation(node, 'desiredDrain') === annotation(node, 'lastAppliedDrain')
  );
}

/** The config is to blame only if it is all that these workers were given, and the other nodes have stayed up. */
export async function assumeOnlyOurChange(
  cluster: Cluster,
  pool: string,
  machineConfig: string,
  workers: Node[],
): Promise<Premise[]> {
  const wereUp = new Set((await cluster.list(nodes)).filter(isReady).map(({ metadata }) => metadata.name));
  await assumeInForce(cluster, pool, machineConfig);
  return [
    premise(`the nodes of pool ${pool} get no change but ours`, async () => {
      const [base, ours] = await Promise.all(['worker', pool].map((name) => cluster.get(machineConfigPools, { name })));
      const target = base?.spec.configuration?.name;
      if (workers.some((node) => annotation(node, 'currentConfig') !== target))
        return `Pool worker, which it follows, has moved on to ${target}.`;
      // The names of the run's MachineConfigs, and of those made for its pool, hold its id.
      const theirs = sourcesOf(ours).filter((name) => !sourcesOf(base).includes(name) && !name.includes(cluster.runId));
      return theirs.length > 0 ? `It is also rendered from ${listSome(theirs)}.` : undefined;
    }),
    premise('the other nodes stay up', async () => {
      const down = (await cluster.list(nodes)).filter(
        (node) => wereUp.has(node.metadata.name) && !isReady(node) && !isMidUpdate(node),
      );
      return down.length > 0
        ? `Not Ready, with no update: ${listSome(down.map(({ metadata }) => metadata.name))}.`
        : undefined;
    }),
  ];
}

/** A kubelet that is down serves no log, so this is all that the API knows. */
export async function explainAbsence(cluster: Cluster, node: Node): Promise<string[]> {
  const { name } = node.metadata;
  const { reason, message } = conditionOf(node, 'Ready') ?? {};
  const [former, wanted] = await Promise.all(
    ['currentConfig', 'desiredConfig'].map((key) =>
      cluster.find(machineConfigs, { name: annotation(node, key) ?? '' }),
    ),
  );
  const changed = [...new Set([former, wanted].flatMap(pathsIn))].filter(
    (path) => fileIn(former, path) !== fileIn(wanted, path),
  );
  return [
    `Node ${name} was drained, and is not Ready: ${[reason, message].filter(Boolean).join(', ') || 'it gives no reason'}`,
    ...(former && changed.length > 0 ? [`Its new config changes ${listSome(changed)}.`] : []),
    'If it stays away, read `journalctl -u kubelet` over SSH or its console. Repair or replace the machine, then run `reverify restore`.',
  ];
}
