import type { Need } from './need.ts';
import { NotApplicable } from '../scenario/outcomes.ts';
import type { AnyObject, Kind, KubeObject } from './kinds.ts';
import { toDo, toRead, type Permission } from './permissions.ts';

/** The platform as Infrastructure spells it, such as `AWS` or `OpenStack`. */
export function onPlatform(platform: string): Need<void> {
  return {
    meet: ({ cluster: { identity } }) =>
      identity.platform === platform
        ? Promise.resolve()
        : Promise.reject(new NotApplicable(`This cluster is on ${identity.platform}, not ${platform}.`)),
  };
}

/** A kind that has no helper yet, found by discovery. `verbs` are those that the check uses besides reading. */
export function servedKind<T extends KubeObject = AnyObject>(
  apiVersion: string,
  kind: string,
  verbs: Permission['verb'][] = [],
): Need<Kind<T>> {
  return {
    async meet({ cluster }) {
      const served = await cluster.findKind<T>(apiVersion, kind);
      if (!served) throw new NotApplicable(`This cluster does not serve ${kind} in ${apiVersion}.`);
      await cluster.requirePermissions(
        toRead(served),
        toDo(verbs.includes('create') ? [...verbs, 'delete'] : verbs, served),
      );
      return served;
    },
  };
}
