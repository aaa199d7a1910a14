import type { CoreV1Event, V1ConfigMap, V1Namespace, V1Node, V1Pod, V1PodDisruptionBudget, V1ServiceAccount } from '@kubernetes/client-node';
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
    ownerReferences?: {
        kind: string;
        name: string;
        uid?: string;
        controller?: boolean;
    }[];
}
export interface KubeObject {
    apiVersion: string;
    kind: string;
    metadata: Metadata;
}
export type AnyObject = KubeObject & Record<string, unknown>;
export interface Condition {
    type: string;
    status: string;
    reason?: string;
    message?: string;
}
export type Taint = {
    key: string;
    value?: string;
    effect: string;
};
export interface Kind<T extends KubeObject = KubeObject> {
    apiVersion: string;
    kind: string;
    plural: string;
    objects?: T[];
}
export interface Name {
    name: string;
    namespace?: string;
}
export interface Query extends Partial<Name> {
    labels?: string;
    fields?: string;
}
export declare function defineKind<T extends KubeObject = AnyObject>(apiVersion: string, kind: string, plural?: string): Kind<T>;
type AsJson<T> = T extends Date ? string : T extends object ? {
    [Key in keyof T]: AsJson<T[Key]>;
} : T;
export type Wire<Model> = KubeObject & AsJson<Omit<Model, keyof KubeObject>>;
export type Node = Wire<V1Node>;
export type Pod = Wire<V1Pod>;
export type Event = Wire<CoreV1Event>;
export type ConfigMap = Wire<V1ConfigMap>;
export type Budget = Wire<V1PodDisruptionBudget>;
export declare const nodes: Kind<Node>;
export declare const pods: Kind<Pod>;
export declare const events: Kind<Event>;
export declare const configMaps: Kind<ConfigMap>;
export declare const namespaces: Kind<Wire<V1Namespace>>;
export declare const serviceAccounts: Kind<Wire<V1ServiceAccount>>;
export declare function groupOf({ apiVersion }: Kind): string;
export declare function resourceOf(kind: Kind): string;
export declare function apiPath(apiVersion: string): string;
export declare function pathOf(kind: Kind, { name, namespace }: Partial<Name>): string;
export declare function nameOf({ name, namespace }: Name): string;
export declare function conditionOf(object: {
    status?: {
        conditions?: Condition[];
    };
} | undefined, type: string): Condition | undefined;
export declare function isTrue(object: {
    status?: {
        conditions?: Condition[];
    };
} | undefined, conditionType: string): boolean;
export {};
