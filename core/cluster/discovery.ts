import pMap from 'p-map';
import { hasStatus, ignoring, type Api } from './connection/api.ts';
import { apiPath, defineKind, resourceOf, type Kind } from './kinds.ts';

export interface ServedKind extends Kind {
  namespaced: boolean;
}

interface Resources {
  resources?: { name: string; kind: string; namespaced?: boolean; verbs?: string[] }[];
}

/** Every kind whose objects can be listed and deleted, and the API versions that did not say. */
export async function discoverKinds(api: Api): Promise<{ kinds: ServedKind[]; silent: string[] }> {
  const listed = await api
    .json<{ groups?: { versions: { groupVersion: string }[] }[] }>({ method: 'GET', path: '/apis' })
    .catch(ignoring(403, 404));
  // A group lists its preferred version first, and a kind may be in a later one only.
  const apiVersions = [
    'v1',
    ...(listed?.groups ?? []).flatMap(({ versions }) => versions.map((one) => one.groupVersion)),
  ];
  const silent: string[] = [];
  const kindsIn = async (apiVersion: string): Promise<ServedKind[]> => {
    const { resources = [] } = (await glance<Resources>(api, apiPath(apiVersion), () => silent.push(apiVersion))) ?? {};
    return resources
      .filter(({ name, verbs = [] }) => !name.includes('/') && verbs.includes('list') && verbs.includes('delete'))
      .map(({ name, kind, namespaced = false }) => ({ ...defineKind(apiVersion, kind, name), namespaced }));
  };
  return { kinds: distinctKinds((await pMap(apiVersions, kindsIn, { concurrency: 8 })).flat()), silent };
}

/** The first of each resource. */
export function distinctKinds<T extends Kind>(kinds: T[]): T[] {
  const resources = kinds.map(resourceOf);
  return kinds.filter((kind, index) => resources.indexOf(resourceOf(kind)) === index);
}

const triesAtGlance = 3;

/** A read that does not wait out an outage, since one aggregated API may be down for good on a healthy cluster. */
export async function glance<T>(api: Api, path: string, onSilence: () => void): Promise<T | undefined> {
  for (let tries = 0; tries < triesAtGlance; tries++) {
    try {
      return JSON.parse(await api.once(path)) as T;
    } catch (error) {
      if (hasStatus(error, 400, 403, 404, 405)) return undefined;
    }
  }
  onSilence();
  return undefined;
}
