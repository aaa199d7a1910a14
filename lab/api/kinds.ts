// Only the fields that the lab reads.
export type Labels = Record<string, string>;

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid?: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ApiObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

/** An object of any kind, to be written. */
export type Manifest = ApiObject & Record<string, unknown>;

/** Names a kind and carries its type. Spread it to start a manifest. */
export interface Kind<T extends ApiObject = ApiObject> {
  apiVersion: string;
  kind: string;
  readonly __type?: T;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface Node extends ApiObject {
  spec: { unschedulable?: boolean; taints?: Taint[]; providerID?: string };
  status: { conditions?: Condition[]; nodeInfo?: { bootID: string } };
}

export interface Container {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  env?: { name: string; value?: string }[];
  resources?: { limits?: Labels };
  volumeMounts?: { name: string; mountPath: string }[];
}

export interface Pod extends ApiObject {
  spec: {
    nodeName?: string;
    restartPolicy?: string;
    readinessGates?: { conditionType: string }[];
    containers: Container[];
    volumes?: { name: string; hostPath?: { path: string } }[];
  };
  status: { phase?: string; qosClass?: string; startTime?: string; conditions?: Condition[] };
}

export const nodes: Kind<Node> = { apiVersion: 'v1', kind: 'Node' };
export const pods: Kind<Pod> = { apiVersion: 'v1', kind: 'Pod' };
export const namespaces: Kind = { apiVersion: 'v1', kind: 'Namespace' };

export function pluralOf(kind: string): string {
  return `${kind
    .toLowerCase()
    .replace(/s$/, 'se')
    .replace(/(?<![aeiou])y$/, 'ie')}s`;
}

export function keyOf({ metadata: { namespace, name } }: ApiObject): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }: ApiObject): OwnerReference[] {
  return [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
}

/** Now, in the API's whole seconds. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}

export function isReady(object: { status?: { conditions?: Condition[] } } | undefined): boolean {
  return object?.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

/** Dates each condition, keeping the earlier date where its status has not changed. */
export function dated(conditions: Condition[], earlier: Condition[] = []): Condition[] {
  return conditions.map((condition) => {
    const same = earlier.find(({ type, status }) => type === condition.type && status === condition.status);
    return { ...condition, lastTransitionTime: same?.lastTransitionTime ?? timestamp() };
  });
}
