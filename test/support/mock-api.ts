import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { kindsWithEffects } from '../../core/cluster/change/effects.ts';

const pluralOf = (object: any) =>
  object.plural ?? `${object.kind.toLowerCase()}s`.replace(/ys$/, 'ies').replace(/sss$/, 'sses');
const coreKinds = ['ConfigMap', 'Event', 'Namespace', 'Node', 'Pod', 'Secret', 'Service', 'ServiceAccount'];
const keyOf = (object: any) => `${pluralOf(object)} ${object.metadata.namespace ?? ''} ${object.metadata.name}`;

function mergePatch(target: any, patch: any) {
  if (patch === null || typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = typeof target === 'object' && target && !Array.isArray(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = mergePatch(result[key], value);
  }
  return result;
}

/** A small API server on loopback, for replaying recordings and for what a real one cannot be made to do. */
export class MockApi {
  url = '';
  /** "METHOD url" of each request. */
  readonly requests: string[] = [];
  /** Whole answers by path, such as `/version`. */
  readonly answers: Record<string, object> = {};
  /** Sees each request first, and returns true if it has dealt with it. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => boolean | undefined;
  /** What the server makes of a patched object before it stores it. */
  normalise = (object: any) => object;
  private readonly objects = new Map<string, any>();
  private readonly history: { type: string; object: any }[] = [];
  private readonly watchers = new Set<() => void>();
  private readonly server = createServer((request, response) => void this.answer(request, response));

  static async start(objects: object[] = []) {
    const mock = new MockApi();
    objects.forEach((object) => mock.apply('ADDED', object));
    await once(mock.server.listen(0, '127.0.0.1'), 'listening');
    mock.url = `http://127.0.0.1:${(mock.server.address() as any).port}`;
    return mock;
  }

  get all() {
    return [...this.objects.values()];
  }

  /** Stores the change under a new resource version, and tells the watches. */
  apply(type: string, given: any) {
    const resourceVersion = String(this.history.length + 1);
    const object = { ...given, metadata: { uid: `uid-${resourceVersion}`, ...given.metadata, resourceVersion } };
    if (type === 'DELETED') this.objects.delete(keyOf(object));
    else this.objects.set(keyOf(object), object);
    this.history.push({ type, object });
    this.watchers.forEach((flush) => flush());
    return object;
  }

  dropConnections() {
    this.server.closeAllConnections();
  }

  async stop() {
    this.dropConnections();
    await once(this.server.close(), 'close');
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    this.requests.push(`${request.method} ${request.url}`);
    if (this.intercept?.(request, response)) return;
    const send = (code: number, body: object = { message: `mock ${code}` }) =>
      void response.writeHead(code).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url!, this.url);
    if (this.answers[pathname]) return send(200, this.answers[pathname]);

    const [, apiVersion, namespace, plural, name] =
      /^\/apis?\/((?:[^/]+\/)??v\w+)(?:(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?)?$/.exec(pathname) ?? [];
    const kinds = this.history.map(({ object }) => object).filter((object) => object.apiVersion === apiVersion);
    if (apiVersion !== 'v1' && kinds.length === 0) return send(404);
    if (!plural) {
      const known = [...kindsWithEffects(), ...coreKinds.map((kind) => ({ apiVersion: 'v1', kind }))];
      const served = [...kinds, ...known.filter((kind) => kind.apiVersion === apiVersion)];
      return send(200, { resources: served.map((object) => ({ name: pluralOf(object), kind: object.kind })) });
    }

    const at = (object: any, path: string) => path.split('.').reduce((outer, key) => outer?.[key], object);
    const terms = (parameter: string) => (searchParams.get(parameter)?.split(',') ?? []).map((term) => term.split('='));
    const matches = (object: any) =>
      pluralOf(object) === plural &&
      (!namespace || object.metadata.namespace === namespace) &&
      terms('fieldSelector').every(([path, value]) => at(object, path) === value) &&
      terms('labelSelector').every(
        ([key, value]) =>
          key in (object.metadata.labels ?? {}) && (value === undefined || object.metadata.labels[key] === value),
      );

    if (searchParams.has('watch')) {
      let sent = Number(searchParams.get('resourceVersion'));
      const flush = () => {
        for (; sent < this.history.length; sent++)
          if (matches(this.history[sent].object)) response.write(`${JSON.stringify(this.history[sent])}\n`);
      };
      response.writeHead(200).flushHeaders();
      this.watchers.add(flush);
      response.on('close', () => this.watchers.delete(flush));
      return flush();
    }
    const body: any = Number(request.headers['content-length']) ? await json(request) : undefined;
    if (request.method === 'POST' && searchParams.has('dryRun')) return send(201, body);
    if (request.method === 'POST')
      return this.objects.has(keyOf(body)) ? send(409) : send(201, this.apply('ADDED', body));
    if (!name)
      return send(200, { metadata: { resourceVersion: String(this.history.length) }, items: this.all.filter(matches) });

    const stored = this.objects.get(`${plural} ${namespace ?? ''} ${name}`);
    if (!stored) return send(404);
    const expected = {
      ...body?.preconditions,
      resourceVersion: body?.metadata?.resourceVersion ?? body?.preconditions?.resourceVersion,
    };
    if (Object.entries(expected).some(([key, value]) => value && stored.metadata[key] !== value)) return send(409);
    if (request.method === 'GET') return send(200, stored);
    if (request.method === 'DELETE') return send(200, this.apply('DELETED', stored));
    const replaced =
      request.method === 'PUT'
        ? {
            ...body,
            metadata: { ...body.metadata, uid: stored.metadata.uid, resourceVersion: stored.metadata.resourceVersion },
          }
        : this.normalise(mergePatch(stored, body));
    if (searchParams.has('dryRun')) return send(200, replaced);
    send(200, this.apply('MODIFIED', replaced));
  }
}
