// What a write to a config disturbs. Writes to pools and nodes are in pool-effects.ts.
import { defineKind, type Cluster, type Kind, type KubeObject, type Path } from 'reverify';
import {
  changes,
  configMaps,
  effectsOn,
  isOlderThan,
  hasStatus,
  ignoring,
  isFromRun,
  valueAt,
  runLabel,
  type Effect,
  type EffectRule,
  type Write,
} from 'reverify/domain';
import { matches, type MachineConfigPool } from 'reverify/node';
import { group, machineConfigs, machineOsConfigs, performanceProfiles, poolConfigKinds } from './kinds.ts';
import type { PoolConfig } from './kinds.ts';
import { membersOf } from './membership.ts';
import { givenLayout, rebooting, resting, withHeirs, withNodes, type Layout } from './reach.ts';
import { allPoolsAtRest } from './settling.ts';

interface Config<T extends KubeObject> {
  /** The fields that the operator reads. */
  fields: Path[];
  /** The pools that this version of the object gets to. By default, all. */
  reaches?: (object: T, layout: Layout) => MachineConfigPool[];
  /** It is or becomes a MachineConfig of its own, so a pool's sources show that it has gone. */
  isSource?: boolean;
}

async function assessConfig<T extends KubeObject>(
  { fields, reaches = (_object, { pools }) => pools, isSource = false }: Config<T>,
  write: Write<T>,
  cluster: Cluster,
): Promise<Effect | undefined> {
  const { before, after, ours } = write;
  const differs = (path: Path): boolean => changes(write, ...path);
  const isEdit = !!before && !!after;
  const mayBeContained = ours && isSource;
  if (isEdit && !differs(['metadata', 'labels']) && !fields.some(differs)) return { contained: mayBeContained };

  return givenLayout(cluster, (layout) => {
    const [was = [], will = []] = [before, after].map((object) => object && withNodes(reaches(object, layout), layout));
    const reached = [...new Set([...was, ...will])].filter(
      (pool) => fields.some(differs) || was.includes(pool) !== will.includes(pool),
    );
    const contained =
      mayBeContained &&
      [before, after].every(
        (object) => !object || reaches(object, layout).every((pool) => isFromRun(pool, cluster.runId)),
      );
    // A new source has a wait even so, which costs nothing unless it has come to reach nodes by then.
    if (reached.length === 0 && (before || !isSource)) return { contained };
    // An object that is ours has one undo step, which keeps the wait for the pools that it reached at first.
    const isRedirected = ours && isEdit && will.some((pool) => !was.includes(pool));
    return {
      contained,
      disturbs: rebooting(reached),
      settles: isRedirected
        ? [allPoolsAtRest({})]
        : resting(reached, layout, { write, showsInSources: isSource && ours }),
    };
  });
}

function configEffects<T extends KubeObject>(kind: Kind<T>, config: Config<T> = { fields: [['spec']] }): EffectRule<T> {
  return effectsOn(kind, (write, cluster) => assessConfig(config, write, cluster));
}

/** Before 4.7 the configs of a pool share one MachineConfig, and deleting ours takes the owner's settings with it. */
function overwriting(kind: Kind<PoolConfig>): EffectRule<PoolConfig> {
  return effectsOn(kind, async ({ before, after }, cluster) => {
    if (before || !after || !isOlderThan(cluster.identity, '4.7')) return undefined;
    return givenLayout(cluster, async ({ pools }) => {
      const selected = pools.filter(({ metadata }) => matches(after.spec?.machineConfigPoolSelector, metadata.labels));
      const theirs = (await cluster.list(kind)).find(
        (other) =>
          !other.metadata.labels?.[runLabel] &&
          selected.some(({ metadata }) => matches(other.spec?.machineConfigPoolSelector, metadata.labels)),
      );
      return theirs && { permanent: `overwrites what ${kind.kind} ${theirs.metadata.name} generated` };
    });
  });
}

interface Tuned extends KubeObject {
  spec?: { recommend?: { machineConfigLabels?: Record<string, string> }[] };
}

const config = 'config.openshift.io/v1';

/** These go into the files of every pool. Some changes only restart a service, but that differs between releases. */
const clusterWide = [
  defineKind(config, 'Image'),
  defineKind(config, 'ImageDigestMirrorSet'),
  defineKind(config, 'ImageTagMirrorSet'),
  defineKind(config, 'ClusterImagePolicy', 'clusterimagepolicies'),
  defineKind(config, 'ImagePolicy', 'imagepolicies'),
  defineKind(config, 'Node'),
  defineKind(config, 'Proxy', 'proxies'),
  defineKind(config, 'Infrastructure'),
  defineKind('operator.openshift.io/v1alpha1', 'ImageContentSourcePolicy', 'imagecontentsourcepolicies'),
  defineKind(`${group}/v1`, 'ControllerConfig'),
];

/** The pull secret, the certificate authorities and the cloud's settings go into files on every node. */
async function goesToNodes({ subject: { namespace, name } }: Write, cluster: Cluster): Promise<boolean> {
  if (namespace !== 'openshift-config') return false;
  if (['pull-secret', 'user-ca-bundle', 'cloud-provider-config'].includes(name)) return true;
  return cluster.find(defineKind(config, 'Proxy', 'proxies'), { name: 'cluster' }).then(
    (proxy) => valueAt(proxy, ['spec', 'trustedCA', 'name']) === name,
    (error: unknown) => hasStatus(error, 403) || !!ignoring(404)(error),
  );
}

export const effects: EffectRule[] = [
  configEffects(machineConfigs, {
    fields: [['spec']],
    isSource: true,
    reaches: ({ metadata: { name, labels } }, { pools }) =>
      pools.filter(({ spec }) => matches(spec.machineConfigSelector, labels) || spec.configuration?.name === name),
  }),
  configEffects(performanceProfiles, {
    fields: [['spec']],
    reaches: ({ spec }, layout) =>
      withHeirs(
        layout.pools.filter(
          ({ metadata }) =>
            matches({ matchLabels: spec?.machineConfigPoolSelector }, metadata.labels) ||
            membersOf(metadata.name, layout.pools, layout.nodes).some((node) =>
              matches({ matchLabels: spec?.nodeSelector }, node.metadata.labels),
            ),
        ),
        layout,
      ),
  }),
  configEffects(machineOsConfigs, {
    fields: [['spec'], ['metadata', 'annotations', `${group}/rebuild`]],
    reaches: ({ spec }, { pools }) => pools.filter(({ metadata }) => metadata.name === spec?.machineConfigPool?.name),
  }),
  configEffects(defineKind<Tuned>('tuned.openshift.io/v1', 'Tuned'), {
    fields: [['spec']],
    reaches: (tuned, { pools }) =>
      pools.filter(({ spec }) =>
        tuned.spec?.recommend?.some(
          ({ machineConfigLabels: labels }) => labels && matches(spec.machineConfigSelector, labels),
        ),
      ),
  }),
  configEffects(defineKind(config, 'APIServer'), { fields: [['spec', 'tlsSecurityProfile']] }),
  configEffects(defineKind('operator.openshift.io/v1', 'Network'), {
    fields: [
      ['spec', 'migration'],
      ['spec', 'defaultNetwork', 'ovnKubernetesConfig', 'ipsecConfig'],
    ],
  }),
  ...poolConfigKinds.map((kind) =>
    configEffects(kind, {
      fields: [['spec']],
      isSource: true,
      reaches: ({ spec }, layout) =>
        withHeirs(
          layout.pools.filter(({ metadata }) => matches(spec?.machineConfigPoolSelector, metadata.labels)),
          layout,
        ),
    }),
  ),
  ...poolConfigKinds.map(overwriting),
  ...clusterWide.map((kind) => configEffects(kind)),
  configEffects(defineKind(`${group}/v1`, 'OSImageStream'), { fields: [['spec', 'defaultStream']] }),
  ...[configMaps, defineKind('v1', 'Secret')].map((kind: Kind) =>
    effectsOn(kind, async (write, cluster) =>
      (await goesToNodes(write, cluster)) ? assessConfig({ fields: [['data']] }, write, cluster) : undefined,
    ),
  ),
];
