import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { ignoring, type Api } from '../../api/client.ts';
import { nodes, pods, type Node } from '../../api/kinds.ts';
import { selects } from '../../api/selectors.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import { modelOf } from '../../cluster/operator-pods.ts';
import type { Context } from '../../extension.ts';
import { zoneLabel } from '../../nodes/fleet.ts';
import { machineConfigs, notesOf, notesPatch, pools, type Pool } from './kinds.ts';
import { isFailing, isSchedulable, isUnavailable, poolStatus } from './pool-status.ts';
import { sourcesOf } from './render.ts';

/** The real controller waits 5 s. */
const updateDelayMs = 400;

/** A master stays in its pool, a custom pool beats worker, and a node of two custom pools has none. */
function poolOf(node: Node, all: Pool[]): string | undefined {
  const names = all
    .filter(({ spec }) => selects(spec.nodeSelector, node.metadata.labels))
    .map((pool) => pool.metadata.name);
  const custom = names.filter((name) => name !== 'master' && name !== 'worker');
  if (custom.length > 1) return undefined;
  return names.includes('master') ? 'master' : (custom[0] ?? names[0]);
}

function maxUnavailable({ spec: { maxUnavailable: limit = 1 } }: Pool, size: number): number {
  return Math.max(1, typeof limit === 'number' ? limit : Math.floor((size * parseInt(limit)) / 100) || 0);
}

/** Steers new pods away from nodes whose turn has yet to come. */
async function markWaiting(api: Api, node: Node, waiting: boolean): Promise<void> {
  const mark = { key: 'UpdateInProgress', effect: 'PreferNoSchedule' };
  await api
    .update(node, ({ spec: { taints = [] } }) => {
      const others = taints.filter(({ key }) => key !== mark.key);
      if (others.length < taints.length === waiting) return undefined;
      return { spec: { taints: waiting ? [...others, mark] : others } };
    })
    .catch(ignoring(404));
}

export async function startNodeController({ api, era, faults, log }: Context): Promise<void> {
  const [poolView, nodeView, podView, configView] = await Promise.all([
    api.watch(pools),
    api.watch(nodes),
    api.watch(pods),
    api.watch(machineConfigs),
  ]);

  function membersOf(name: string): Node[] {
    const all = poolView.all();
    return nodeView.all().filter((node) => notesOf(node).currentConfig && poolOf(node, all) === name);
  }

  /** By zone and age today, with the operator's own master last. In 4.3 the order is not one to rely on. */
  function inTurn(candidates: Node[]): Node[] {
    if (era === '4.3') return candidates.toReversed();
    const host = podView.all().find((pod) => modelOf(pod) === 'machine-config')?.spec.nodeName;
    const rank = ({ metadata }: Node): string =>
      `${metadata.name === host} ${metadata.labels?.[zoneLabel.current] ?? 'zoneless'} ${metadata.creationTimestamp}`;
    const allowed = candidates.filter((node) => faults.has('OCPBUGS-33397') || isSchedulable(node));
    return allowed.sort((a, b) => rank(a).localeCompare(rank(b)));
  }

  async function advance(pool: Pool, target: string): Promise<void> {
    const { name } = pool.metadata;
    const members = membersOf(name);
    const isWaiting = (node: Node): boolean => notesOf(node).desiredConfig !== target;
    const busy = members.filter((node) => isUnavailable(node) || (!isWaiting(node) && isFailing(node)));
    const room = Math.max(0, maxUnavailable(pool, members.length) - busy.length);
    await pMap(inTurn(members.filter(isWaiting)).slice(0, room), async (node) => {
      log(`Pool ${name}: Setting node ${node.metadata.name} target to ${target}`);
      await api.patch(node, notesPatch({ desiredConfig: target }));
    });
    if (era === 'current')
      await pMap(membersOf(name), (node) => markWaiting(api, node, isWaiting(node)), { concurrency: 8 });
  }

  const queue = new WorkQueue(log, async (name) => {
    const pool = poolView.get(name);
    if (!pool) return;
    const target = pool.spec.configuration?.name;
    const renderFailure =
      sourcesOf(pool, configView.all()).length > 0 ? undefined : 'no MachineConfigs found matching selector';
    if (!target && !renderFailure) return;
    if (target && !pool.spec.paused) await advance(pool, target);
    const status = poolStatus(pool, membersOf(name), era, renderFailure);
    // After a conflict, the change that caused it brings the pool back here.
    if (!isDeepStrictEqual(status, pool.status))
      await api.replace({ ...pool, status }, 'status').catch(ignoring(404, 409));
  });
  poolView.all().forEach(({ metadata }) => queue.add(metadata.name));
  const syncAll = (): void => poolView.all().forEach(({ metadata }) => queue.add(metadata.name, updateDelayMs));
  if (!faults.has('OCPBUGS-41920')) return [poolView, nodeView].forEach((view) => view.onChange(syncAll));

  // A node of two custom pools has none, so no pool hears that it has left.
  poolView.onChange(({ metadata }) => queue.add(metadata.name, updateDelayMs));
  nodeView.onChange((node, { previous = node }) => {
    const [home, former] = [node, previous].map((version) => poolOf(version, poolView.all()));
    if (home) for (const name of [home, former ?? home]) queue.add(name, updateDelayMs);
  });
}
