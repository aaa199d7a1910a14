// A claim reaches a volume, which is in no namespace, and a StatefulSet makes claims that outlive it.
import type { V1PersistentVolume, V1StorageClass } from '@kubernetes/client-node';
import { defineKind, defineSettle, type Cluster } from 'reverify';
import { changes, effectsOn, hasStatus, isFromRun, listSome, nameOf, noteLeftBehind, z } from 'reverify/domain';
import type { Effect, EffectRule, Wire } from 'reverify/domain';
import { podMakers, podSpecOf, statefulSets, volumeClaims, type VolumeClaim, type Workload } from './kinds.ts';

const volumes = defineKind<Wire<V1PersistentVolume>>('v1', 'PersistentVolume');
const storageClasses = defineKind<Wire<V1StorageClass>>('storage.k8s.io/v1', 'StorageClass', 'storageclasses');

async function claiming(cluster: Cluster, specs: VolumeClaim['spec'][]): Promise<Effect | undefined> {
  if (specs.length === 0) return undefined;
  try {
    const [all, classes] = await Promise.all([cluster.list(volumes), cluster.list(storageClasses)]);
    const free = all.filter((volume): boolean => !volume.spec?.claimRef?.uid && !isFromRun(volume, cluster.runId));
    const byDefault = classes.find(
      ({ metadata }) => metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true',
    );
    for (const { volumeName, storageClassName = byDefault?.metadata.name ?? '' } of specs.map((spec) => spec ?? {})) {
      const taken = free.find(({ metadata, spec }) =>
        volumeName
          ? metadata.name === volumeName
          : !spec?.claimRef && (spec?.storageClassName ?? '') === storageClassName,
      );
      if (taken) return { permanent: `may take someone else's PersistentVolume ${taken.metadata.name}` };
      if (!volumeName && classes.find(({ metadata }) => metadata.name === storageClassName)?.reclaimPolicy === 'Retain')
        return { permanent: `makes a volume that StorageClass ${storageClassName} keeps` };
    }
    return undefined;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    return { permanent: "may take someone else's volume, for all that this user is allowed to see" };
  }
}

const templatesOf = (set: Workload | undefined): string[] =>
  (set?.spec?.volumeClaimTemplates ?? []).flatMap(({ metadata }) => metadata?.name ?? []);

async function claimsNamed(
  cluster: Cluster,
  namespace: string,
  set: string,
  templates: string[],
): Promise<VolumeClaim[]> {
  const all = templates.length > 0 ? await cluster.list(volumeClaims, { namespace }) : [];
  return all.filter(({ metadata }) =>
    templates.some((name) => metadata.name.replace(/-\d+$/, '') === `${name}-${set}`),
  );
}

/** They are only named: a ledger may be forged, and must not be able to have someone's data deleted. */
export const claimsLeft = defineSettle(
  'claims-left',
  { namespace: z.string(), set: z.string(), templates: z.array(z.string()), before: z.array(z.string()) },
  async (cluster, { namespace, set, templates, before }) => {
    for (const { metadata } of await claimsNamed(cluster, namespace, set, templates)) {
      if (before.includes(metadata.name) || metadata.deletionTimestamp || metadata.ownerReferences?.length) continue;
      noteLeftBehind(
        cluster,
        `PersistentVolumeClaim ${nameOf(metadata)}, which StatefulSet ${set} made during the run, is still there.`,
      );
    }
  },
);

const ownClaims = effectsOn(statefulSets, async (write, cluster) => {
  const { subject, before, after, ours, inside } = write;
  const [{ namespace = '', name: set }, templates] = [subject, templatesOf(after ?? before)];
  if (inside || templates.length === 0) return undefined;
  const claims = await claimsNamed(cluster, namespace, set, templates);
  const names = claims.map(({ metadata }) => metadata.name);
  if (!after) {
    const made = claims.filter(
      ({ metadata }) => (metadata.creationTimestamp ?? '') >= (before?.metadata.creationTimestamp ?? ''),
    );
    return ours ? { dependents: made.map((object) => ({ kind: volumeClaims, object })) } : undefined;
  }
  const settles = [claimsLeft({ namespace, set, templates, before: names })];
  if (!before && names.length > 0 && !after.metadata.resourceVersion)
    return { permanent: `has StatefulSet ${set} use someone else's claim ${listSome(names)}`, settles };

  const deletes = [before, after].some(
    (one) => one?.spec?.persistentVolumeClaimRetentionPolicy?.whenScaled === 'Delete',
  );
  const shrinks = (after.spec?.replicas ?? 1) < (before?.spec?.replicas ?? 1) || changes(write, 'spec', 'ordinals');
  return !ours && deletes && shrinks
    ? { permanent: `scales StatefulSet ${nameOf(subject)} down, which deletes its volume claims`, undo: true, settles }
    : { settles };
});

export const volumeEffects: EffectRule[] = [
  ownClaims,
  effectsOn(volumeClaims, ({ before, after }, cluster) => claiming(cluster, after && !before ? [after.spec] : [])),
  ...podMakers.map((kind) =>
    effectsOn(kind, ({ before, after }, cluster) => {
      const specsIn = (object: Workload | undefined): VolumeClaim['spec'][] => [
        ...(object?.spec?.volumeClaimTemplates ?? []).map(({ spec }) => spec),
        ...(podSpecOf(kind, object)?.volumes ?? []).flatMap(
          ({ ephemeral }) => ephemeral?.volumeClaimTemplate?.spec ?? [],
        ),
      ];
      return claiming(cluster, specsIn(after).length > specsIn(before).length ? specsIn(after) : []);
    }),
  ),
];
