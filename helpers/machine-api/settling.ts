import { z } from 'zod';
import {
  defineSettle,
  done,
  Inconclusive,
  nodes as nodeKind,
  pending,
  waitFor,
  type Cluster,
  type Look,
} from 'reverify';
import { ignoring, listSome, type Watched } from 'reverify/domain';
import { clusterAutoscalers, controlPlaneMachineSets, inMachineApi, machineAnnotation } from './kinds.ts';
import { machineLabels, machines as machineKind, machineSets, type Machine } from './kinds.ts';
import { MachineGroup, whyNotDrained } from './machine-group.ts';
import { countsOf, describeMachine, hasFailed, isAutoscaled, isLeaving, keeperOf } from './machine-state.ts';

interface Going {
  who: string;
  includes: (machine: Machine) => boolean;
  /** Judges by name a Machine that had gone before the wait began, and whose node may linger. */
  included?: (name: string) => boolean;
  alsoOver?: Watched[];
}

async function waitUntilGone(cluster: Cluster, { who, includes, included, alsoOver = [] }: Going): Promise<void> {
  using machines = await cluster.view(machineKind, inMachineApi);
  using nodes = await cluster.view(nodeKind);
  const seen = new Set<string>();
  let most = 0;
  await waitFor({
    who,
    to: 'go away',
    deadline: 'machine',
    blame: 'cluster',
    over: [machines, nodes, ...alsoOver],
    until: () => {
      const going = machines.items.filter(includes);
      for (const { metadata } of going) seen.add(metadata.name);
      const lingering = nodes.items.filter(({ metadata }) => {
        const name = metadata.annotations?.[machineAnnotation]?.split('/')[1];
        return name && (seen.has(name) || (!machines.get(name) && included?.(name)));
      });
      const left = [
        ...going.map(describeMachine),
        ...lingering.map(({ metadata }) => `the node ${metadata.name} is still there`),
      ];
      most = Math.max(most, left.length);
      return left.length === 0 ? done() : pending(listSome(left, 3), most - left.length);
    },
    explain: () => whyNotDrained(cluster, machines.items.filter(includes)),
  });
}

/** A MachineSet goes at once, and leaves its Machines to be drained and terminated afterwards. */
export function waitForMachinesToGo(cluster: Cluster, { set }: { set: string }): Promise<void> {
  return waitUntilGone(cluster, {
    who: `the machines of MachineSet ${set}`,
    // The owner comes first, since a copied set often keeps the original's labels.
    includes: (machine) => (keeperOf(machine)?.name ?? machine.metadata.labels?.[machineLabels.set]) === set,
    included: (name) => name.slice(0, name.lastIndexOf('-')) === set,
  });
}

export async function waitForOrphansToGo(cluster: Cluster): Promise<void> {
  using sets = await cluster.view(machineSets, inMachineApi);
  await waitUntilGone(cluster, {
    who: 'the machines of the deleted MachineSets',
    includes: (machine) => {
      const keeper = keeperOf(machine);
      return keeper?.kind === machineSets.kind && !sets.get(keeper.name);
    },
    alsoOver: [sets],
  });
}

export const machinesGone = defineSettle('machines-gone', { set: z.string() }, waitForMachinesToGo);

export const machineGone = defineSettle('machine-gone', { machine: z.string() }, (cluster, { machine }) =>
  waitUntilGone(cluster, {
    who: `Machine ${machine}`,
    includes: ({ metadata }) => metadata.name === machine,
    included: (name) => name === machine,
  }),
);

const formerState = z.object({
  name: z.string(),
  /** How many of its machines were not Ready before, and so need not be afterwards. */
  unready: z.int(),
  /** Given where an autoscaler was let loose on it, since taking that away does not put the size back. */
  replicas: z.int().optional(),
});

export type FormerState = z.output<typeof formerState>;

/** These MachineSets have as many machines as they ask for, and are as Ready as they were. */
export const setsAtRest = defineSettle(
  'machine-sets-at-rest',
  { sets: z.array(formerState) },
  async (cluster, args, { undone }) => {
    for (const former of args.sets) {
      const { name } = former;
      const group = await MachineGroup.watch(cluster, `MachineSet ${name}`, ({ metadata }) => metadata.name === name);
      await group.waitFor({
        who: `the machines of MachineSet ${name}`,
        to: 'be Ready again',
        deadline: 'machine',
        blame: 'cluster',
        until: () => lookForRest(group, former.unready),
      });
      const [set] = group.sets;
      if (!undone || !set || former.replicas === undefined || former.replicas === set.spec.replicas) continue;
      const autoscalers = isAutoscaled(set) && (await cluster.list(clusterAutoscalers).catch(ignoring(404)));
      if (autoscalers && autoscalers.length > 0) continue;
      const words = ['scale', 'machinesets.machine.openshift.io', name, `--replicas=${former.replicas}`];
      throw new Inconclusive(
        `MachineSet ${name} was left at ${set.spec.replicas} replicas when its autoscaling ended. Put it back: ${cluster.commands.line(words, inMachineApi.namespace)}`,
      );
    }
  },
  { afterWrite: true },
);

/** Done at the size that the sets ask for, with all but `unready` of the machines Ready. */
export function lookForRest(group: MachineGroup, unready = 0): Look<void> {
  const { sets, machines } = group;
  if (sets.length === 0) return done();
  const { desired, ready } = countsOf(sets);
  const staying = machines.filter((machine) => !isLeaving(machine));
  const failed = staying.filter(hasFailed);
  // While there are too many, a failed one is the next to go.
  if (failed[unready] && staying.length <= desired)
    throw new Inconclusive(`Machine ${describeMachine(failed[unready])}. Delete it to have it replaced.`);
  const isCurrent = sets.every(({ metadata, status }) => status?.observedGeneration === metadata.generation);
  const isAsBefore = staying.length === desired && machines.length === desired && ready + unready >= desired;
  return unready > 0 && isCurrent && isAsBefore ? done() : group.lookForSize(desired);
}

/** A ControlPlaneMachineSet has replaced all the masters that it is going to. */
export const controlPlaneAtRest = defineSettle(
  'control-plane-machines-at-rest',
  { name: z.string() },
  async (cluster, { name }) => {
    using sets = await cluster.view(controlPlaneMachineSets, { ...inMachineApi, name });
    using machines = await cluster.view(machineKind, { ...inMachineApi, labels: `${machineLabels.type}=master` });
    const states = new Set<string>();
    await waitFor({
      who: 'the masters',
      to: `be as ControlPlaneMachineSet ${name} asks`,
      deadline: 'machine',
      blame: 'cluster',
      over: [sets, machines],
      until: () => {
        const set = sets.get(name);
        if (set?.spec.state !== 'Active') return done();
        const { replicas: desired = 3, strategy } = set.spec;
        const { replicas = 0, readyReplicas = 0, updatedReplicas = 0, observedGeneration } = set.status ?? {};
        const leaving = machines.items.filter(isLeaving).map(describeMachine);
        const counts = [replicas, readyReplicas, ...(strategy?.type === 'OnDelete' ? [] : [updatedReplicas])];
        const isCurrent = observedGeneration === set.metadata.generation;
        if (isCurrent && leaving.length === 0 && counts.every((count) => count === desired)) return done();
        const state = [`${replicas} current, ${readyReplicas} ready, ${updatedReplicas} updated`, ...leaving].join(
          '; ',
        );
        return pending(state, states.add(state).size);
      },
      explain: () => whyNotDrained(cluster, machines.items),
    });
  },
  { afterWrite: true },
);
