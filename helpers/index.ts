// The spec API. Each domain adds its own entry, such as `reverify/machine-config`.
export { expect } from 'chai';
export type { ChangeOptions, Draft } from './cluster/change/changes.ts';
export { defineSettle } from './cluster/change/settle.ts';
export type { Cluster } from './cluster/cluster.ts';
export { conditionOf, defineKind, isTrue, nodes, pods } from './cluster/kinds.ts';
export type { AnyObject, Condition, Kind, KubeObject, Name, Node, Pod, Query, Taint } from './cluster/kinds.ts';
export { ownNamespace } from './cluster/namespaces.ts';
export { onPlatform, servedKind } from './cluster/needs.ts';
export type { Change, View } from './cluster/observe/view.ts';
export { done, pending, waitFor, watchFor, type Look, type Wait, type WaitTerms } from './cluster/observe/wait.ts';
export { toCreate, toDo, toPatch, toRead, type Permission } from './cluster/permissions.ts';
export { bug, check, type BugOptions, type CheckOptions } from './scenario/catalog.ts';
export { expectEqual, expectFields, expectThat } from './scenario/expectations.ts';
export { attach, note } from './scenario/findings.ts';
export type { Cost, Need, NeedContext } from './scenario/need.ts';
export { Inconclusive, NotApplicable, Regression } from './scenario/outcomes.ts';
export { onEach, step } from './scenario/step.ts';
