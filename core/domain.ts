// What a domain is written against, beside the spec API. The built-in domains have nothing else.

export { z } from 'zod';
export { defineDomain, type Domain } from './cluster/domains.ts';
export {
  clusterOperators,
  operatorHealth,
  requireHealthyOperator,
  requireNoUpgrade,
  sickOperators,
} from './cluster/health.ts';
export {
  configMaps,
  events,
  groupOf,
  nameOf,
  namespaces,
  pathOf,
  resourceOf,
  type Budget,
  type Event,
  type Metadata,
  type Wire,
} from './cluster/kinds.ts';
export type { Domains, Settings } from './settings/schema.ts';
export { passCommand } from './cluster/change/gate.ts';
export { denialOfCreation, requireCreateAdmitted, requirePatchAdmitted } from './cluster/change/admission.ts';
export { changes, effectsOn, isContained, type Effect, type EffectRule, type Write } from './cluster/change/effects.ts';
export { describePath, includesAll, valueAt, type Json } from './cluster/change/json.ts';
export { describeSubject, isFromRun, subjectOf } from './cluster/change/object-writes.ts';
export { editsToUndo } from './cluster/change/step-edits.ts';
export type { Trace } from './cluster/change/strays.ts';
export { deleteLeftover, noteLeftBehind, ocWithoutGate } from './cluster/change/trusted.ts';
export { runIdSchema, runLabel, type NewUndoStep, type Settle } from './cluster/change/undo-step.ts';
export { claimsOn, type ClaimRule } from './cluster/change/write-claims.ts';
export { backoffMs, hasStatus, ignoring } from './cluster/connection/api.ts';
export { makePrivateFolder } from './cluster/connection/oc.ts';
export { clusterBehind, type Hub, type HubDriver, type KubeconfigText } from './cluster/hub.ts';
export {
  clusterVersions,
  hasRole,
  infrastructures,
  isControlPlane,
  isOlderThan,
  type Identity,
} from './cluster/identity.ts';
export { collectionUrl } from './cluster/listing.ts';
export { securityContextConstraints, toUseNamespaces } from './cluster/namespaces.ts';
export { complaintsAbout } from './cluster/observe/complaints.ts';
export { mayDisturbAnything, type HealthRule } from './cluster/observe/health-rule.ts';
export type { Watched } from './cluster/observe/wait.ts';
export type { OperatorPods } from './cluster/operator.ts';
export { driftOf, ourManager, whoWrote, writersIn } from './cluster/premises.ts';
export { parseQuantity } from './cluster/quantity.ts';
export { isEmptySelector, selects, type LabelSelector } from './cluster/selector.ts';
export { ClaimConflict, own } from './scenario/claims.ts';
export type { SharedWork, Offer } from './scenario/shared-work.ts';
export { limitOf, requireAwakeSince } from './scenario/deadline.ts';
export { show } from './scenario/expectations.ts';
export { chart, recordCommand } from './scenario/findings.ts';
export { listSome, messageOf, withDetails } from './scenario/outcomes.ts';
export { keepSecret, redact } from './scenario/redact.ts';
export type { StepChart, TimelineChart } from './scenario/result.ts';
export { currentScope } from './scenario/scope.ts';
export { formatDuration } from './settings/duration.ts';
export { isRecord } from './settings/sources.ts';
export { didYouMean } from './settings/spelling.ts';
export { readTextFile } from './settings/text-file.ts';
export { count, deadline, duration, flag, text } from './settings/values.ts';
export { MissingPermissions } from './cluster/permissions.ts';
