// Projects are Namespaces under another name. The API server has authorised each request before it comes here.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { ApiError, type Api } from '../../api/client.ts';
import { namespaces, type ApiObject } from '../../api/kinds.ts';

const group = 'project.openshift.io';
const apiVersion = `${group}/v1`;
const success = { apiVersion: 'v1', kind: 'Status', status: 'Success' };
const resource = (name: string, kind: string, ...verbs: string[]): object => ({ name, kind, namespaced: false, verbs });
export const groups: Record<string, object[]> = {
  // Watches work but are not announced, so that the garbage collector starts none.
  [group]: [
    resource('projects', 'Project', 'get', 'list', 'delete'),
    resource('projectrequests', 'ProjectRequest', 'create', 'list'),
  ],
  // Only `users/~`, which oc asks for when it enters a project.
  'user.openshift.io': [resource('users', 'User', 'get')],
};
const reasons: Record<number, string> = { 403: 'Forbidden', 404: 'NotFound', 409: 'Conflict', 422: 'Invalid' };

type Body = Partial<ApiObject> & { description?: string; displayName?: string; items?: Body[] };

function asProject(object: Body): Body {
  if (object.items) return { ...object, apiVersion, kind: 'ProjectList', items: object.items.map(asProject) };
  return object.kind === 'Status' ? object : { ...object, apiVersion, kind: 'Project' };
}

export function projectServer(api: Api, servername: string): RequestListener {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<object | undefined> {
    const { pathname, search, searchParams } = new URL(request.url ?? '', 'https://projects');
    const [, asked = '', plural, name] = /^\/apis\/([^/]+)\/v1(?:\/(\w+)(\/[^/]+)?)?$/.exec(pathname) ?? [];
    const [resources, groupVersion, user] = [groups[asked], `${asked}/v1`, request.headers['x-remote-user']];
    if (!resources) throw new ApiError(404, `${pathname} is not served`);
    if (!plural) return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion, resources };
    if ((request.socket as TLSSocket).servername !== servername) throw new ApiError(403, 'ask the API server');
    const path = `/api/v1/namespaces${name ?? ''}${search}`;
    const body = JSON.parse((await text(request)) || '{}') as Body;

    switch (`${request.method} ${plural}`) {
      case 'GET users':
        if (name !== '/~') break;
        return { apiVersion: groupVersion, kind: 'User', metadata: { name: user } };
      case 'GET projectrequests':
        return success;
      case 'POST projectrequests': {
        const annotations = {
          'openshift.io/description': body.description ?? '',
          'openshift.io/display-name': body.displayName ?? '',
          'openshift.io/requester': user,
        };
        const metadata = { name: body.metadata?.name, annotations };
        return asProject(await api.request('POST', path, { ...namespaces, metadata }));
      }
      case 'DELETE projects':
        return api.request('DELETE', path, body).then(() => success);
      case 'GET projects': {
        if (!searchParams.has('watch')) return asProject(await api.request('GET', path));
        const input = await api.open('GET', path);
        response.on('close', () => input.destroy()).flushHeaders();
        for await (const line of createInterface({ input })) {
          const { type, object } = JSON.parse(line) as { type: string; object: Body };
          response.write(`${JSON.stringify({ type, object: asProject(object) })}\n`);
        }
        return undefined;
      }
    }
    throw new ApiError(405, `${request.method} of ${plural} is not modelled`);
  }

  return (request, response) => {
    response.setHeader('content-type', 'application/json').statusCode = request.method === 'POST' ? 201 : 200;
    void answer(request, response)
      .catch((error: Error) => {
        if (response.headersSent) return undefined;
        const code = (response.statusCode = error instanceof ApiError ? error.code : 400);
        const reason = code === 409 && request.method === 'POST' ? 'AlreadyExists' : reasons[code];
        const message = error.message.replace(/^namespaces/, `project.${group}`);
        return { ...success, status: 'Failure', code, reason, message };
      })
      .then((result) => response.end(JSON.stringify(result)));
  };
}
