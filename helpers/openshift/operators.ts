// When the platform's operators are at rest after a write.
import { conditionOf, defineKind, defineSettle, done, isTrue, now, pending, waitFor } from 'reverify';
import type { Cluster, Condition, KubeObject, View } from 'reverify';
import { clusterOperators, currentScope, groupOf, ignoring, isContained, listSome, z } from 'reverify/domain';
import type { EffectRule, Write } from 'reverify/domain';

interface Operator extends KubeObject {
  status?: {
    conditions?: Condition[];
    latestAvailableRevision?: number;
    nodeStatuses?: { currentRevision?: number }[];
  };
}

/** The first four run static pods. An API server's operator also tells how far encryption has got. */
const operatorKinds = [
  'KubeAPIServer',
  'KubeControllerManager',
  'KubeScheduler',
  'Etcd',
  'OpenShiftAPIServer',
  'Authentication',
].map((kind) => defineKind<Operator>('operator.openshift.io/v1', kind));

const keyOf = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.name}`;

function unrestOf(operator: Operator): string | undefined {
  const { latestAvailableRevision: latest, nodeStatuses = [] } = operator.status ?? {};
  if (operator.kind === clusterOperators.kind) {
    const busy = ['Degraded', 'Progressing'].find((type) => isTrue(operator, type));
    return isTrue(operator, 'Available') ? busy && `is ${busy}` : 'is not Available';
  }
  const behind = nodeStatuses.filter(({ currentRevision }) => currentRevision !== latest).length;
  if (behind > 0) return `has ${behind} of ${nodeStatuses.length} masters short of revision ${latest}`;
  if (isTrue(operator, 'NodeInstallerProgressing')) return 'is installing a revision';
  const encryption = conditionOf(operator, 'Encrypted')?.reason;
  return encryption?.endsWith('InProgress') ? `says ${encryption}` : undefined;
}

/** An operator's own object adds detail to its ClusterOperator, which is Progressing too. So one that may not be read is left out. */
async function viewAll(cluster: Cluster): Promise<View<Operator>[]> {
  const own = operatorKinds.map((kind) => cluster.view(kind).catch(ignoring(403, 404)));
  const views = await Promise.all([cluster.view<Operator>(clusterOperators), ...own]);
  return views.filter((view) => view !== undefined);
}

/** An operator looks at rest before it has noticed, and one rollout starts the next. So they must stay at rest for a while. */
export const operatorsAtRest = defineSettle(
  'operators-at-rest',
  { unwell: z.array(z.string()) },
  async (cluster, { unwell }) => {
    const quietMs = currentScope().settings.deadlines.operatorQuiet;
    const views = await viewAll(cluster);
    using closing: Disposable = { [Symbol.dispose]: () => views.forEach((view) => view[Symbol.dispose]()) };
    const states = new Set<string>();
    let quietSinceMs: number | undefined;
    await waitFor({
      who: "the cluster's operators",
      to: 'be at rest',
      deadline: 'operators',
      blame: 'cluster',
      over: views,
      relistEveryMs: quietMs / 4,
      until: () => {
        const unrest = views
          .flatMap(({ items }) => items.filter((operator) => !unwell.includes(keyOf(operator))))
          .flatMap((operator) => (unrestOf(operator) ? [`${keyOf(operator)} ${unrestOf(operator)}`] : []));
        unrest.forEach((state) => states.add(state));
        quietSinceMs = unrest.length > 0 ? undefined : (quietSinceMs ?? now());
        if (quietSinceMs !== undefined && now() - quietSinceMs >= quietMs) return done();
        return pending(listSome(unrest, 3) || 'they are, and must stay so for deadlines.operatorQuiet', states.size);
      },
    });
  },
  { last: true },
);

function isPlatform({ subject }: Write): boolean {
  const group = groupOf(subject);
  const isInTheirs =
    /^(kube|openshift)-/.test(subject.namespace ?? '') && !/^(machine|autoscaling)\.openshift\.io$/.test(group);
  return isInTheirs || /(^|\.)(config|operator)\.openshift\.io$/.test(group);
}

/** Any write may wake an operator, unless a domain has said more exactly what it does. */
export const wakingOperators: EffectRule = {
  async assess(write, cluster, said) {
    if (isContained(said) || (said.some(({ settles }) => settles) && !isPlatform(write))) return undefined;
    const summaries = await cluster.list<Operator>(clusterOperators).catch(ignoring(404));
    if (!summaries?.length) return undefined;
    const own = await Promise.all(operatorKinds.map((kind) => cluster.list(kind).catch(ignoring(403, 404))));
    const all = [...summaries, ...own.flatMap((some) => some ?? [])];
    return { settles: [operatorsAtRest({ unwell: all.filter(unrestOf).map(keyOf) })] };
  },
};
