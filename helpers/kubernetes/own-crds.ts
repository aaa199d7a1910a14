// No controller on the cluster knows the kinds of a new API group.
import { defineKind, type Cluster, type KubeObject } from 'reverify';
import {
  effectsOn,
  groupOf,
  ignoring,
  isFromRun,
  listSome,
  nameOf,
  resourceOf,
  type EffectRule,
} from 'reverify/domain';

interface Definition extends KubeObject {
  spec?: { group?: string; names?: { kind: string; plural: string }; versions?: { name: string; served?: boolean }[] };
}

const definitions = defineKind<Definition>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');

/** The platform's operators start to use some of their own groups as soon as those are served. */
const platformGroup = /(^|\.)(k8s\.io|kubernetes\.io|openshift\.io|coreos\.com)$/;

async function isNewGroup(cluster: Cluster, group: string | undefined): Promise<boolean> {
  if (!group || platformGroup.test(group)) return false;
  const read = async <T>(path: string): Promise<T | undefined> =>
    cluster.read(`/apis/${path}`).then((text) => JSON.parse(text) as T, ignoring(404));
  const served = await read<{ versions: { groupVersion: string }[] }>(encodeURIComponent(group));
  for (const { groupVersion } of served?.versions ?? []) {
    for (const { name } of (await read<{ resources: { name: string }[] }>(groupVersion))?.resources ?? []) {
      if (name.includes('/')) continue;
      const definition = await cluster.find(definitions, { name: `${name}.${group}` }).catch(ignoring(403));
      if (!isFromRun(definition, cluster.runId)) return false;
    }
  }
  return true;
}

async function othersObjects(cluster: Cluster, { spec }: Definition): Promise<string[]> {
  const version = spec?.versions?.find(({ served }) => served)?.name;
  if (!version || !spec?.names) return [];
  const kind = defineKind(`${spec.group}/${version}`, spec.names.kind, spec.names.plural);
  const theirs: string[] = [];
  for (const object of (await cluster.list(kind).catch(ignoring(404))) ?? []) {
    // It may have gone with a namespace of ours since it was listed.
    if (!(await cluster.owns(object)) && (await cluster.find(kind, object.metadata)))
      theirs.push(`${kind.kind} ${nameOf(object.metadata)}`);
  }
  return theirs;
}

export const ownCrds: EffectRule[] = [
  effectsOn(definitions, async ({ before, after, ours }, cluster) => {
    if (!ours) return undefined;
    if (after) return { contained: await isNewGroup(cluster, after.spec?.group) };
    const theirs = before ? await othersObjects(cluster, before).catch(ignoring(403)) : [];
    const lost = theirs ? listSome(theirs) : 'objects that this user may not see';
    return lost ? { permanent: `deletes someone else's ${lost}` } : undefined;
  }),
  {
    async assess({ subject, ours, inside }, cluster) {
      if (!ours || (subject.namespace && !inside) || !groupOf(subject).includes('.')) return undefined;
      if (platformGroup.test(groupOf(subject))) return undefined;
      const definition = await cluster.find(definitions, { name: resourceOf(subject) }).catch(ignoring(403, 404));
      return { contained: isFromRun(definition, cluster.runId) && (await isNewGroup(cluster, groupOf(subject))) };
    },
  },
];
