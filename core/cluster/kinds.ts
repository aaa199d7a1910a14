import type {
  CoreV1Event,
  V1ConfigMap,
  V1Namespace,
  V1Node,
  V1Pod,
  V1PodDisruptionBudget,
  V1ServiceAccount,
} from '@kubernetes/client-node';

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: { kind: string; name: string; uid?: string; controller?: boolean }[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

/** An object of a kind that has no type of its own. */
export type AnyObject = KubeObject & Record<string, unknown>;

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export type Taint = { key: string; value?: string; effect: string };

export interface Kind<T extends KubeObject = KubeObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Never set: it only carries the type of the objects. */
  objects?: T[];
}

/** Which object of a kind. An object's metadata will do. */
export interface Name {
  name: string;
  namespace?: string;
}

/** Which objects of a kind. Without a namespace, those of all namespaces. */
export interface Query extends Partial<Name> {
  /** A label selector, such as `a=b,!c`. */
  labels?: string;
  /** A field selector, such as `spec.nodeName=n`. */
  fields?: string;
}

export function defineKind<T extends KubeObject = AnyObject>(
  apiVersion: string,
  kind: string,
  plural = `${kind.toLowerCase()}s`,
): Kind<T> {
  return { apiVersion, kind, plural };
}

type AsJson<T> = T extends Date ? string : T extends object ? { [Key in keyof T]: AsJson<T[Key]> } : T;

/** A model of the client library as it is on the wire, where times are strings. */
export type Wire<Model> = KubeObject & AsJson<Omit<Model, keyof KubeObject>>;

export type Node = Wire<V1Node>;
export type Pod = Wire<V1Pod>;
export type Event = Wire<CoreV1Event>;
export type ConfigMap = Wire<V1ConfigMap>;
export type Budget = Wire<V1PodDisruptionBudget>;

export const nodes = defineKind<Node>('v1', 'Node');
export const pods = defineKind<Pod>('v1', 'Pod');
export const events = defineKind<Event>('v1', 'Event');
export const configMaps = defineKind<ConfigMap>('v1', 'ConfigMap');
export const namespaces = defineKind<Wire<V1Namespace>>('v1', 'Namespace');
export const serviceAccounts = defineKind<Wire<V1ServiceAccount>>('v1', 'ServiceAccount');

export function groupOf({ apiVersion }: Kind): string {
  return apiVersion.includes('/') ? (apiVersion.split('/')[0] ?? '') : '';
}

/** As oc and RBAC spell it. Always with the group, since two groups may serve the same plural. */
export function resourceOf(kind: Kind): string {
  return [kind.plural, groupOf(kind)].filter(Boolean).join('.');
}

export function apiPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

export function pathOf(kind: Kind, { name, namespace }: Partial<Name>): string {
  const segments = [
    ...(namespace ? ['namespaces', namespace] : []),
    kind.plural,
    ...(name === undefined ? [] : [name]),
  ];
  if (segments.some((segment) => /^\.*$/.test(segment)))
    throw new Error(`"${name}" is not the name of a ${kind.kind}.`);
  return [apiPath(kind.apiVersion), ...segments.map(encodeURIComponent)].join('/');
}

export function nameOf({ name, namespace }: Name): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function conditionOf(
  object: { status?: { conditions?: Condition[] } } | undefined,
  type: string,
): Condition | undefined {
  return object?.status?.conditions?.find((condition) => condition.type === type);
}

export function isTrue(object: { status?: { conditions?: Condition[] } } | undefined, conditionType: string): boolean {
  return conditionOf(object, conditionType)?.status === 'True';
}
