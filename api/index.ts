// The spec API. Each domain adds its own entry, such as `reverify/machine-config`.
import './domains.ts';

export type { ChangeOptions, Draft } from '../helpers/cluster/change/changes.ts';
export { defineSettle } from '../helpers/cluster/change/settle.ts';
export type { Cluster } from '../helpers/cluster/cluster.ts';
export { conditionOf, defineKind, isTrue, nodes, pods } from '../helpers/cluster/kinds.ts';
export type {
  AnyObject,
  Condition,
  Kind,
  KubeObject,
  Name,
  Node,
  Pod,
  Query,
  Taint,
} from '../helpers/cluster/kinds.ts';
export { ownNamespace } from '../helpers/cluster/namespaces.ts';
export { onPlatform, servedKind } from '../helpers/cluster/needs.ts';
export type { Change, View } from '../helpers/cluster/observe/view.ts';
export {
  done,
  pending,
  waitFor,
  watchFor,
  type Look,
  type Wait,
  type WaitTerms,
} from '../helpers/cluster/observe/wait.ts';
export { toCreate, toDo, toPatch, toRead, type Permission } from '../helpers/cluster/permissions.ts';
export { bug, check, type BugOptions, type CheckOptions } from '../helpers/run/catalog.ts';
export { expectEqual, expectFields, expectThat } from '../helpers/scenario/expectations.ts';
export { attach, note } from '../helpers/scenario/findings.ts';
export type { Cost, Need, NeedContext } from '../helpers/cluster/need.ts';
export { Inconclusive, NotApplicable, Regression } from '../helpers/scenario/outcomes.ts';
export { onEach, step } from '../helpers/scenario/step.ts';
export { denialOf, type Denial } from '../helpers/cluster/change/admission.ts';
export type { Path } from '../helpers/cluster/change/json.ts';
export { fieldPremise } from '../helpers/cluster/premises.ts';
export { expect } from '../helpers/scenario/chai-plugin.ts';
export { now } from '../helpers/scenario/clock.ts';
export type { Deadline } from '../helpers/scenario/deadline.ts';
export { premise, type Premise } from '../helpers/scenario/premise.ts';
export { consistently, eventually } from '../helpers/scenario/repeat.ts';
export type { Oc, OcOptions, OcResult } from '../helpers/cluster/oc/oc.ts';
export { given } from '../helpers/scenario/given.ts';
export { permitted } from '../helpers/cluster/permitted.ts';
export { calm, claim, wholeCluster, type Claim } from '../helpers/scenario/claims.ts';
