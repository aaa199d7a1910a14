// Workloads outside the check's namespaces: what they take over, what they leave, and when they are at rest.
import {
  isTrue,
  type Name,
  defineKind,
  defineSettle,
  done,
  pending,
  pods,
  type Cluster,
  type Kind,
  type KubeObject,
  type Look,
} from 'reverify';
import {
  currentScope,
  deleteLeftover,
  changes,
  describeSubject,
  effectsOn,
  ignoring,
  isEmptySelector,
  isFromRun,
  listSome,
  nameOf,
} from 'reverify/domain';
import { selects, valueAt, z, type Effect, type EffectRule, type LabelSelector, type Settle } from 'reverify/domain';
import {
  cronJobs,
  deployments,
  jobs,
  replicaSets,
  replicated,
  replicationControllers,
  statefulSets,
  type Workload,
} from './kinds.ts';

function countsOf({ kind, spec, status = {} }: Workload): Record<'desired' | 'present' | 'updated' | 'ready', number> {
  if (kind === 'DaemonSet') {
    const { desiredNumberScheduled: desired = 0, currentNumberScheduled = 0, numberMisscheduled = 0 } = status;
    const [updated, ready] = [status.updatedNumberScheduled ?? 0, status.numberReady ?? 0];
    return { desired, present: currentNumberScheduled + numberMisscheduled, updated, ready };
  }
  const { replicas: present = 0, updatedReplicas = 0, readyReplicas: ready = 0 } = status;
  const hasRevisions = ![replicaSets.kind, replicationControllers.kind].includes(kind);
  return { desired: spec?.replicas ?? 1, present, updated: hasRevisions ? updatedReplicas : present, ready };
}

/** How many of its pods were missing, outdated or not Ready before, and so may be afterwards. */
function shortfallOf(workload: Workload): number {
  const { desired, present, updated, ready } = countsOf(workload);
  return Math.max(0, Math.abs(desired - present), desired - updated, desired - ready);
}

function lookAt(workload: Workload | undefined, shortfall: number): Look<void> {
  if (!workload || workload.metadata.deletionTimestamp) return done();
  const { spec, status, metadata } = workload;
  if ((status?.observedGeneration ?? 0) < (metadata.generation ?? 0))
    return pending('its controller has not seen the change');
  const { desired, present, updated, ready } = countsOf(workload);
  const isHeld =
    spec?.paused || spec?.updateStrategy?.type === 'OnDelete' || spec?.updateStrategy?.rollingUpdate?.partition;
  const short = isHeld ? Math.max(Math.abs(desired - present), desired - ready) : shortfallOf(workload);
  if (short <= shortfall) return done();
  return pending(
    `${desired} desired, ${present} current, ${updated} updated, ${ready} ready`,
    Math.min(updated, ready),
  );
}

export const workloadAtRest = defineSettle(
  'workload-at-rest',
  { kind: z.string(), namespace: z.string(), name: z.string(), shortfall: z.int(), evicted: z.string().nullable() },
  async (cluster, { kind: kindName, shortfall, evicted, ...name }) => {
    const kind = replicated.find((one) => one.kind === kindName);
    if (!kind) throw new Error(`${kindName} is not a kind of workload.`);
    // Until an evicted pod has gone, the counts may still include it.
    if (evicted) await podGone(cluster, name.namespace, evicted);
    if (kind === statefulSets && !currentScope().writer) await replaceStuckPods(cluster, name);
    await cluster.waitForObject(kind, name, {
      who: `${kindName} ${nameOf(name)}`,
      to: 'be rolled out and Ready',
      deadline: 'workload',
      blame: 'cluster',
      until: (workload) => lookAt(workload, shortfall),
    });
  },
  { last: true },
);

/** A StatefulSet waits for ever for a pod of the check's template that does not get Ready, even once that is undone. */
async function replaceStuckPods(cluster: Cluster, name: Name): Promise<void> {
  const set = await cluster.waitForObject(statefulSets, name, {
    who: `StatefulSet ${nameOf(name)}`,
    to: 'see the undo',
    deadline: 'controller',
    blame: 'cluster',
    until: (seen) =>
      seen && (seen.status?.observedGeneration ?? 0) < (seen.metadata.generation ?? 0)
        ? pending('it has not')
        : done(seen),
  });
  const revisions = ['currentRevision', 'updateRevision'].map((field) => valueAt(set, ['status', field]));
  for (const pod of set ? await cluster.list(pods, { namespace: name.namespace }) : []) {
    const isOfSet = pod.metadata.ownerReferences?.some(({ uid }) => uid === set?.metadata.uid);
    if (
      isOfSet &&
      !isTrue(pod, 'Ready') &&
      !revisions.includes(pod.metadata.labels?.['controller-revision-hash'] ?? '')
    )
      await deleteLeftover(cluster, pods, pod);
  }
}

async function podGone(cluster: Cluster, namespace: string, name: string): Promise<void> {
  await cluster.waitForObject(
    pods,
    { namespace, name },
    {
      who: `pod ${namespace}/${name}`,
      to: 'go away',
      deadline: 'workload',
      blame: 'cluster',
      until: (pod) => (pod?.metadata.deletionTimestamp ? pending('being deleted') : done()),
    },
  );
}

function atRest(workload: Workload, evicted: string | null = null): Settle {
  const { namespace = '', name } = workload.metadata;
  return workloadAtRest({ kind: workload.kind, namespace, name, shortfall: shortfallOf(workload), evicted });
}

const controllerOf = ({ metadata }: KubeObject): { kind: string; name: string } | undefined =>
  metadata.ownerReferences?.find(({ controller }) => controller);

/** A controller takes over what it selects and what has no controller yet, and deletes that when it has too many or goes. */
async function adoption(kind: Kind, workload: Workload, cluster: Cluster): Promise<Effect | undefined> {
  const { selector } = workload.spec ?? {};
  const labels =
    selector ??
    (kind === replicationControllers ? valueAt(workload, ['spec', 'template', 'metadata', 'labels']) : null);
  const isPlain = !selector?.matchLabels && !selector?.matchExpressions;
  const selecting = (isPlain ? { matchLabels: labels ?? {} } : selector) as LabelSelector;
  if (isEmptySelector(selecting)) return undefined;
  const adoptable: Kind = kind === deployments ? replicaSets : pods;
  const all = await cluster.list(adoptable, { namespace: workload.metadata.namespace }).catch(ignoring(403));
  const adopted = all
    ?.filter((object): boolean => !controllerOf(object) && !isFromRun(object, cluster.runId))
    .flatMap(({ metadata }) => (selects(selecting, metadata.labels) ? [`${adoptable.kind} ${metadata.name}`] : []));
  const what = adopted ? listSome(adopted) : 'pods that this user may not see';
  return what
    ? { permanent: `has ${kind.kind} ${workload.metadata.name} take over someone else's ${what}` }
    : undefined;
}

/** In the order in which they make each other. */
const offspring: Kind[] = [replicaSets, replicationControllers, jobs, pods];

async function dependentsOf({ metadata }: KubeObject, cluster: Cluster): Promise<Effect['dependents']> {
  const owners = new Set([metadata.uid]);
  const dependents: Effect['dependents'] = [];
  for (const kind of offspring) {
    for (const object of (await cluster.list(kind, { namespace: metadata.namespace }).catch(ignoring(403, 404))) ??
      []) {
      if (!object.metadata.ownerReferences?.some(({ uid, controller }) => controller && owners.has(uid))) continue;
      owners.add(object.metadata.uid);
      dependents.push({ kind, object });
    }
  }
  return dependents;
}

export const workloadEffects: EffectRule[] = [
  ...[...replicated, jobs, cronJobs].map((kind) =>
    effectsOn(kind, async (write, cluster) => {
      const { subject, before, after, ours, inside } = write;
      if (inside) return undefined;
      if (!after) return ours && before ? { dependents: await dependentsOf(before, cluster) } : undefined;
      const placed = { ...after, metadata: { ...after.metadata, namespace: subject.namespace } };
      const adopts = !before || changes(write, 'spec', 'selector') ? await adoption(kind, placed, cluster) : undefined;
      const rolls = before && !ours && replicated.includes(kind) && changes(write, 'spec');
      return { ...adopts, ...(rolls && { settles: [atRest({ ...before, kind: kind.kind })] }) };
    }),
  ),
  effectsOn(pods, async ({ subject: { namespace, name }, before, after, ours }, cluster) => {
    const controller = before && !after && !ours ? controllerOf(before) : undefined;
    const kind = replicated.find((one) => one.kind === controller?.kind);
    const owner =
      kind && controller && (await cluster.find(kind, { namespace, name: controller.name }).catch(ignoring(403, 404)));
    return owner && { settles: [atRest(owner, name)] };
  }),
  effectsOn(
    defineKind('autoscaling/v2', 'HorizontalPodAutoscaler'),
    async ({ subject, before, after, inside }, cluster) => {
      if (inside || before || !after) return undefined;
      const { kind: kindName, name = '' } = (valueAt(after, ['spec', 'scaleTargetRef']) ?? {}) as Record<
        string,
        string
      >;
      const kind = replicated.find((one) => one.kind === kindName);
      const target =
        kind && name
          ? await cluster.find(kind, { namespace: subject.namespace, name }).catch(ignoring(403))
          : undefined;
      return isFromRun(target, cluster.runId)
        ? undefined
        : { permanent: `lets ${describeSubject(subject)} resize someone else's ${kindName} ${name}` };
    },
  ),
];
