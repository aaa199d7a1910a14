// Drafts are a stranger's and may be invalid, so no field is taken for granted.
import { defineKind, type Cluster, type Kind, type KubeObject } from 'reverify';
import {
  changes,
  effectsOn,
  ignoring,
  isEmptySelector,
  isFromRun,
  listSome,
  selects,
  type Effect,
  type EffectRule,
} from 'reverify/domain';
import { autoscalerBounds, clusterAutoscalers, controlPlaneMachineSets, inMachineApi } from './kinds.ts';
import { machineAutoscalers, machines, machineSets, type Machine, type MachineSet } from './kinds.ts';
import { isAutoscaled, keeperOf } from './machine-state.ts';
import { controlPlaneAtRest, machineGone, machinesGone, setsAtRest, type FormerState } from './settling.ts';

/** The controllers watch their own namespace alone. */
function effectsInMachineApi<T extends KubeObject>(kind: Kind<T>, assess: EffectRule<T>['assess']): EffectRule<T> {
  return effectsOn(kind, (write, cluster, said) =>
    write.subject.namespace === inMachineApi.namespace ? assess(write, cluster, said) : undefined,
  );
}

/** Undefined where they may not be read. */
function listIfAllowed<T extends KubeObject>(cluster: Cluster, kind: Kind<T>): Promise<T[] | undefined> {
  return cluster
    .list(kind, inMachineApi)
    .catch(ignoring(404))
    .then((found) => found ?? [], ignoring(403));
}

const replicasOf = (set: MachineSet | undefined): number => (set ? (set.spec?.replicas ?? 1) : 0);

function stateOf(set: MachineSet): FormerState {
  return { name: set.metadata.name, unready: Math.max(0, replicasOf(set) - (set.status?.readyReplicas ?? 0)) };
}

const withSize = (set: MachineSet): FormerState => ({ ...stateOf(set), replicas: replicasOf(set) });

/** A set takes over each Machine that it selects and that has no owner, as the masters often have none. */
async function adoptedBy({ spec }: MachineSet, cluster: Cluster): Promise<string[]> {
  if (isEmptySelector(spec?.selector)) return [];
  return ((await listIfAllowed(cluster, machines)) ?? [])
    .filter((machine): boolean => !keeperOf(machine) && !isFromRun(machine, cluster.runId))
    .filter(({ metadata }) => selects(spec.selector, metadata.labels))
    .map(({ metadata }) => metadata.name);
}

async function deletionOf(machine: Machine, cluster: Cluster): Promise<Effect> {
  const disturbs = `drains and deletes Machine ${machine.metadata.name}`;
  const keeper = keeperOf(machine);
  if (!keeper) return { disturbs };
  const name = { ...inMachineApi, name: keeper.name };
  if (keeper.kind === controlPlaneMachineSets.kind) {
    const set = await cluster.find(controlPlaneMachineSets, name).catch(ignoring(403, 404));
    const replaced = set?.spec.state === 'Active';
    return { disturbs, replaced, settles: replaced ? [controlPlaneAtRest({ name: keeper.name })] : [] };
  }
  const set = await cluster.find(machineSets, name).catch(ignoring(403, 404));
  if (!set || set.metadata.deletionTimestamp) return { disturbs };
  const former = stateOf(set);
  // A set of ours is about to go, so its next Machine is not waited for.
  return { disturbs, replaced: true, settles: isFromRun(set, cluster.runId) ? [] : [setsAtRest({ sets: [former] })] };
}

function autoscaling(what: string, sets: MachineSet[], { runId }: Cluster): Effect {
  const theirs = sets.filter((set): boolean => !isFromRun(set, runId)).map(withSize);
  return {
    disturbs: `lets the autoscaler resize ${what}`,
    settles: theirs.length > 0 ? [setsAtRest({ sets: theirs })] : [],
  };
}

export const effects: EffectRule[] = [
  effectsInMachineApi(machineSets, async (write, cluster) => {
    const { subject, before, after, ours } = write;
    const { name } = subject;
    const [from, to] = [replicasOf(before), replicasOf(after)];
    const rebounds = Object.values(autoscalerBounds).some((key) => changes(write, 'metadata', 'annotations', key));
    const autoscales = !!after && isAutoscaled(after) && rebounds;
    const contained = ours && to === 0;
    const adopted = after && changes(write, 'spec', 'selector') ? await adoptedBy(after, cluster) : [];
    // A set's template reaches only the machines that it makes later.
    if (before && from === to && !autoscales && adopted.length === 0) return { contained, settles: [] };

    const settles = [
      before && !ours ? setsAtRest({ sets: [(autoscales ? withSize : stateOf)(before)] }) : machinesGone({ set: name }),
    ];
    if (adopted.length > 0) {
      return {
        permanent: `has MachineSet ${name} adopt ${listSome(adopted)}, which would be deleted with it`,
        settles,
      };
    }
    if (to > from) return { disturbs: `launches ${to - from} of the machines of MachineSet ${name}`, settles };
    if (to < from)
      return { disturbs: `drains and deletes ${from - to} of the machines of MachineSet ${name}`, settles };
    return autoscales ? { disturbs: `lets the autoscaler resize MachineSet ${name}`, settles } : { contained, settles };
  }),
  effectsInMachineApi(machines, (write, cluster) => {
    const { subject, before, after, ours } = write;
    const { name } = subject;
    if (!before) return { disturbs: `launches Machine ${name}`, settles: [machineGone({ machine: name })] };
    if (!after) return deletionOf(before, cluster);
    const [node, keeper] = [before.status?.nodeRef?.name, keeperOf(before)];
    // They are copied to the node, and never taken off it.
    if (node && ['taints', 'metadata'].some((field) => changes(write, 'spec', field)))
      return { [ours ? 'disturbs' : 'permanent']: `labels or taints node ${node} through its Machine`, undo: true };
    if (keeper?.kind === controlPlaneMachineSets.kind && changes(write, 'spec', 'providerSpec'))
      return { disturbs: `has the master ${name} replaced`, settles: [controlPlaneAtRest({ name: keeper.name })] };
    return changes(write, 'spec') ? undefined : { settles: [] };
  }),
  effectsInMachineApi(controlPlaneMachineSets, (write) => {
    const { subject, before, after } = write;
    if (after?.spec?.state !== 'Active' || !changes(write, 'spec')) return undefined;
    return {
      // The API never lets an active one be made inactive again.
      [before?.spec.state === 'Active' ? 'disturbs' : 'permanent']:
        `lets ControlPlaneMachineSet ${subject.name} replace the masters`,
      settles: [controlPlaneAtRest({ name: subject.name })],
    };
  }),
  effectsInMachineApi(machineAutoscalers, async (write, cluster) => {
    const { after } = write;
    const target = after?.spec?.scaleTargetRef?.name;
    if (!target || !changes(write, 'spec')) return undefined;
    const sets = ((await listIfAllowed(cluster, machineSets)) ?? []).filter(({ metadata }) => metadata.name === target);
    return autoscaling(`MachineSet ${target}`, sets, cluster);
  }),
  effectsOn(clusterAutoscalers, async (write, cluster) => {
    if (!write.after || !changes(write, 'spec')) return undefined;
    const sets = (await listIfAllowed(cluster, machineSets))?.filter(isAutoscaled);
    if (sets?.length === 0) return undefined;
    const names = listSome(sets?.map(({ metadata }) => `MachineSet ${metadata.name}`) ?? ['the MachineSets']);
    return autoscaling(names, sets ?? [], cluster);
  }),
  effectsInMachineApi(defineKind('machine.openshift.io/v1beta1', 'MachineHealthCheck'), async (write, cluster) => {
    if (!write.after || !changes(write, 'spec')) return undefined;
    const sets = ((await listIfAllowed(cluster, machineSets)) ?? []).filter(
      (set): boolean => !isFromRun(set, cluster.runId),
    );
    return {
      disturbs: `lets MachineHealthCheck ${write.subject.name} delete the Machines that it finds unhealthy`,
      settles: [setsAtRest({ sets: sets.map(stateOf) })],
    };
  }),
];
