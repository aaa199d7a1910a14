// An account of a cluster that owes nothing to the suite's own ledger, to tell whether a run left it as it was found.
import { isDeepStrictEqual } from 'node:util';
import { apiFrom } from './control-plane/kubeconfig.ts';
import type { Lab } from './lifecycle/start.ts';

interface Item {
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: object;
    annotations?: Record<string, string>;
    ownerReferences?: { name: string }[];
    deletionTimestamp?: string;
  };
  spec?: { taints?: { key: string }[] };
  data?: object;
}

export type Snapshot = Record<string, unknown>;

interface Definition {
  spec: { group: string; names: { plural: string }; versions: { name: string; served: boolean }[] };
}

const coreCollections = ['namespaces', 'nodes', 'configmaps', 'services', 'pods'].map((name) => `/api/v1/${name}`);
/** What the operators and the control plane write on a node for their own use. */
const bookkeeping = /Drain$|^(node|volumes)(\.alpha)?\.kubernetes\.io\//;

export async function snapshot(lab: Pick<Lab, 'kubeconfig' | 'hubKubeconfig'>): Promise<Snapshot> {
  const taken: Snapshot = {};
  for (const [side, kubeconfig] of Object.entries({ target: lab.kubeconfig, hub: lab.hubKubeconfig })) {
    if (!kubeconfig) continue;
    const items = await everythingOn(kubeconfig);
    const pools = items.filter(({ kind }) => kind === 'MachineConfigPool').map(({ metadata }) => metadata.name);
    for (const item of items) {
      const { name, namespace, ownerReferences: [owner] = [] } = item.metadata;
      if (isResidue(item, pools)) continue;
      // A Machine of a MachineSet may be replaced, and its node with it: only their numbers must come back.
      const replaceable =
        item.kind === 'Machine'
          ? owner?.name
          : item.metadata.annotations?.['machine.openshift.io/machine'] && 'a Machine';
      const key = `${side} ${item.kind} ${replaceable ? `of ${replaceable}` : [namespace, name].filter(Boolean).join('/')}`;
      taken[key] = replaceable
        ? [...((taken[key] as string[] | undefined) ?? []), marksOn(item)].sort()
        : essenceOf(item);
    }
  }
  return taken;
}

async function everythingOn(kubeconfig: string): Promise<Item[]> {
  using api = apiFrom(kubeconfig);
  const policy = await api.request<{ preferredVersion: { groupVersion: string } }>('GET', '/apis/policy');
  const definitions = await api.request<{ items: Definition[] }>(
    'GET',
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
  );
  const custom = definitions.items.map(
    ({ spec: { group, names, versions } }) =>
      `/apis/${group}/${versions.findLast(({ served }) => served)?.name}/${names.plural}`,
  );
  const all: Item[][] = [];
  // In turn, so that one connection does.
  for (const path of [
    ...coreCollections,
    `/apis/${policy.preferredVersion.groupVersion}/poddisruptionbudgets`,
    ...custom,
  ]) {
    const { kind, items } = await api.request<{ kind: string; items: Item[] }>('GET', path);
    all.push(items.map((item) => ({ ...item, kind: kind.replace(/List$/, '') })));
  }
  return all.flat();
}

/** Pods that a controller replaces, and the rendered configs that a pool keeps for good. */
function isResidue({ kind, metadata }: Item, pools: string[]): boolean {
  if (kind === 'Pod') return metadata.ownerReferences !== undefined;
  return (
    kind === 'MachineConfig' && pools.some((pool) => new RegExp(`^rendered-${pool}-[0-9a-f]+$`).test(metadata.name))
  );
}

function essenceOf({ kind, metadata: { labels, annotations = {}, deletionTimestamp }, spec, data }: Item): object {
  const kept = Object.fromEntries(
    Object.entries(annotations).filter(([key]) => kind !== 'Node' || !bookkeeping.test(key)),
  );
  const taints = kind === 'Node' && { taints: spec?.taints?.filter(({ key }) => !bookkeeping.test(key)) ?? [] };
  return { labels, annotations: kept, deletionTimestamp, spec: { ...spec, ...taints }, data };
}

/** What a run might leave on a replaceable object, without the values that differ from one to the next. */
function marksOn(item: Item): string {
  const {
    labels = {},
    annotations,
    spec,
  } = essenceOf(item) as { labels?: object; annotations: object; spec: { unschedulable?: boolean; taints?: object } };
  return JSON.stringify([Object.keys(labels), Object.keys(annotations), spec.unschedulable, spec.taints]);
}

export function differences(before: Snapshot, after: Snapshot): string[] {
  return Object.keys({ ...before, ...after })
    .filter((key) => !isDeepStrictEqual(before[key], after[key]))
    .map((key) => {
      if (!(key in before)) return `${key} was added`;
      return key in after
        ? `${key} went from ${JSON.stringify(before[key])} to ${JSON.stringify(after[key])}`
        : `${key} was removed`;
    });
}
