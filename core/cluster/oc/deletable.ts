import { ignoring, type Api } from '../connection/api.ts';
import { apiPath } from '../kinds.ts';
import type { Target } from './api-request.ts';

/** Only resources that are served are remembered, since a check may be about to define one. */
const known = new WeakMap<Api, Map<string, boolean>>();

/** Some kinds, such as an ImageStreamImport, are requests to change something else. */
export async function isDeletable(api: Api, { apiVersion, plural }: Target): Promise<boolean> {
  const ofServer = known.get(api) ?? new Map<string, boolean>();
  known.set(api, ofServer);
  const key = `${apiVersion} ${plural}`;
  if (!ofServer.has(key)) {
    const served = await api
      .json<{ resources?: { name: string; verbs?: string[] }[] }>({ method: 'GET', path: apiPath(apiVersion) })
      .catch(ignoring(404));
    const resource = served?.resources?.find(({ name }) => name === plural);
    if (resource) ofServer.set(key, resource.verbs?.includes('delete') ?? true);
  }
  return ofServer.get(key) ?? true;
}
