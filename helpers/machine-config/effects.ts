// What a write to a config disturbs. Writes to pools and nodes are in pool-effects.ts.
import { changes, defineEffects, type Effect, type Write } from '../../core/cluster/change/effects.ts';
import { defineControllerFinalizers } from '../../core/cluster/change/finalizers.ts';
import type { Path } from '../../core/cluster/change/json.ts';
import { runLabel } from '../../core/cluster/change/undo-step.ts';
import type { Cluster } from '../../core/cluster/cluster.ts';
import { isOlderThan } from '../../core/cluster/identity.ts';
import { configMaps, defineKind, nameOf, type Kind, type KubeObject } from '../../core/cluster/kinds.ts';
import { group, machineConfigs, machineOsConfigs, performanceProfiles, poolConfigKinds } from './kinds.ts';
import type { MachineConfigPool } from './kinds.ts';
import { matches, membersOf } from './membership.ts';
import './pool-effects.ts';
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
  if (isEdit && !differs(['metadata', 'labels']) && !fields.some(differs)) return undefined;

  return givenLayout(cluster, (layout) => {
    const [was = [], will = []] = [before, after].map((object) => object && withNodes(reaches(object, layout), layout));
    const reached = [...new Set([...was, ...will])].filter(
      (pool) => fields.some(differs) || was.includes(pool) !== will.includes(pool),
    );
    // A new source has a wait even so, which costs nothing unless it has come to reach nodes by then.
    if (reached.length === 0 && (before || !isSource)) return undefined;
    // An object that is ours has one undo step, which keeps the wait for the pools that it reached at first.
    const isRedirected = ours && isEdit && will.some((pool) => !was.includes(pool));
    return {
      disturbs: rebooting(reached),
      settles: isRedirected
        ? [allPoolsAtRest({})]
        : resting(reached, layout, { write, showsInSources: isSource && ours }),
    };
  });
}

function defineConfig<T extends KubeObject>(kind: Kind<T>, config: Config<T> = { fields: [['spec']] }): void {
  defineEffects(kind, (write, cluster) => assessConfig(config, write, cluster));
}

defineConfig(machineConfigs, {
  fields: [['spec']],
  isSource: true,
  reaches: ({ metadata: { name, labels } }, { pools }) =>
    pools.filter(({ spec }) => matches(spec.machineConfigSelector, labels) || spec.configuration?.name === name),
});

for (const kind of poolConfigKinds) {
  defineConfig(kind, {
    fields: [['spec']],
    isSource: true,
    reaches: ({ spec }, layout) =>
      withHeirs(
        layout.pools.filter(({ metadata }) => matches(spec?.machineConfigPoolSelector, metadata.labels)),
        layout,
      ),
  });

  // Before 4.7 the configs of a pool share one MachineConfig, and deleting ours takes the owner's settings with it.
  defineEffects(kind, async ({ before, after }, cluster) => {
    if (before || !after || !isOlderThan(cluster.identity, '4.7')) return undefined;
    return givenLayout(cluster, async ({ pools }) => {
      const selected = pools.filter(({ metadata }) => matches(after.spec?.machineConfigPoolSelector, metadata.labels));
      const theirs = (await cluster.list(kind)).find(
        (other) =>
          !other.metadata.labels?.[runLabel] &&
          selected.some(({ metadata }) => matches(other.spec?.machineConfigPoolSelector, metadata.labels)),
      );
      return (
        theirs && { irreversible: true, disturbs: `overwrites what ${kind.kind} ${theirs.metadata.name} generated` }
      );
    });
  });
}

defineConfig(performanceProfiles, {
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
});

defineConfig(machineOsConfigs, {
  fields: [['spec'], ['metadata', 'annotations', `${group}/rebuild`]],
  reaches: ({ spec }, { pools }) => pools.filter(({ metadata }) => metadata.name === spec?.machineConfigPool?.name),
});

interface Tuned extends KubeObject {
  spec?: { recommend?: { machineConfigLabels?: Record<string, string> }[] };
}

defineConfig(defineKind<Tuned>('tuned.openshift.io/v1', 'Tuned'), {
  fields: [['spec']],
  reaches: (tuned, { pools }) =>
    pools.filter(({ spec }) =>
      tuned.spec?.recommend?.some(
        ({ machineConfigLabels: labels }) => labels && matches(spec.machineConfigSelector, labels),
      ),
    ),
});

// These go into the files of every pool. Some changes only restart a service, but that differs between releases.
const config = 'config.openshift.io/v1';
[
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
].forEach((kind) => defineConfig(kind));
defineConfig(defineKind(config, 'APIServer'), { fields: [['spec', 'tlsSecurityProfile']] });
defineConfig(defineKind('operator.openshift.io/v1', 'Network'), {
  fields: [
    ['spec', 'migration'],
    ['spec', 'defaultNetwork', 'ovnKubernetesConfig', 'ipsecConfig'],
  ],
});

const configMapsOnNodes = ['openshift-config/user-ca-bundle', 'openshift-config/cloud-provider-config'];
defineEffects(configMaps, (write, cluster) =>
  configMapsOnNodes.includes(nameOf(write.subject)) ? assessConfig({ fields: [['data']] }, write, cluster) : undefined,
);

defineControllerFinalizers(/^99-.+-(kubelet|containerruntime)(-\d+)?$/);
