import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { keepSecretsIn } from '../../scenario/masking/learning.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here, places } from '../../scenario/scope.ts';
import { passCommand } from '../change/gate.ts';
import { valueAt } from '../change/json.ts';
import { fetchSubject, isFromRun } from '../change/object-writes.ts';
import type { Cluster } from '../cluster.ts';
import { ignoring } from '../connection/api.ts';
import { servedResource } from '../discovery.ts';
import { internal } from '../internal.ts';
import { ownNamespace, ownNamespaceName } from '../namespaces.ts';
import {
  changesNothing,
  contentOf,
  isConnection,
  queryOf,
  targetOf,
  type ApiRequest,
  type Target,
} from './api-request.ts';
import { isAbout } from './default-namespace.ts';
import type { Handler } from './front.ts';
import { GuardedWrite } from './guarded-write.ts';
import { ApiTrouble, Relay } from './relay.ts';
import { keepingRunLabels } from './run-label.ts';
import { keepSecretsInJson } from './secrets.ts';

/** What the front does with the requests of one command: reads stream through, and writes pass the gate. */
export class CommandRequests implements Handler {
  readonly relay: Relay;
  private readonly giveUp = new AbortController();
  /** Aborts, with the reason, once a request cannot be let through. */
  readonly refusal: AbortSignal = this.giveUp.signal;
  /** Whether the command has made use of oc's default namespace. */
  usedNamespace = false;
  private readonly place = here();

  constructor(
    private readonly cluster: Cluster,
    private readonly defaultNamespace: string,
    limitMs: number,
  ) {
    this.relay = new Relay(cluster[internal].api, limitMs);
  }

  answer(request: ApiRequest, response: ServerResponse): Promise<void> {
    return this.inCheck(request, async (target) => {
      keepSecretsIn(contentOf(request), target?.plural);
      if (target && isConnection(target) && !['GET', 'HEAD'].includes(request.method)) await this.passCommand(target);
      if (changesNothing(request, target))
        return this.stream(await this.asRehearsed(request, target), target, response);
      if (!target)
        throw new Inconclusive(`Cannot send ${request.method} ${request.url}: it is not known how to undo it.`);
      const { status, headers, body } = await new GuardedWrite(this.cluster, this.relay, request, target).answer();
      response.writeHead(status, forNextHop(headers)).end(body);
    });
  }

  connect(request: ApiRequest, client: Duplex): Promise<void> {
    return this.inCheck(request, async (target) => {
      if (!target || !isConnection(target)) throw new Inconclusive(`Cannot open a connection to ${request.url}.`);
      await this.passCommand(target);
      const { response, socket } = await this.relay.open(request, this.place.scope.signal);
      const headers = socket ? response.headers : { ...forNextHop(response.headers), connection: 'close' };
      const lines = Object.entries(headers).flatMap(([name, values]) =>
        [values].flat().map((value) => `${name}: ${value}\r\n`),
      );
      client.write(`HTTP/1.1 ${response.statusCode} ${response.statusMessage}\r\n${lines.join('')}\r\n`);
      // Either side may hang up first, and oc knows whether that was too early.
      const server = socket ?? response;
      server.on('error', () => client.destroy()).pipe(client);
      client.on('close', () => server.destroy());
      if (socket) client.pipe(socket);
    });
  }

  private async passCommand({ apiVersion, plural, namespace, name = '' }: Target): Promise<void> {
    const { kind = plural } =
      (await servedResource(this.cluster[internal].api, { apiVersion, plural, kind: '' })) ?? {};
    await passCommand(this.cluster, { apiVersion, plural, kind }, { namespace, name });
  }

  /** A dry run, as of `oc diff`, must show what the write itself would do. */
  private async asRehearsed(request: ApiRequest, target: Target | undefined): Promise<ApiRequest> {
    if (!target?.name || target.subresource || !['PUT', 'PATCH'].includes(request.method)) return request;
    const object = await fetchSubject(this.cluster[internal].api, { ...target, kind: '', name: target.name }).catch(
      ignoring(403),
    );
    return isFromRun(object, this.cluster.runId) ? keepingRunLabels(request, object) : request;
  }

  /** For the evidence. `oc wait` names its object in a selector, and a creation in its body. */
  private noteName(request: ApiRequest, { apiVersion, plural, namespace, name: inPath }: Target): void {
    const inSelector = /^metadata\.name=([^,]+)$/.exec(queryOf(request).get('fieldSelector') ?? '')?.[1];
    const name = inPath ?? inSelector ?? valueAt(contentOf(request), ['metadata', 'name']);
    if (typeof name !== 'string' || /^\.*$/.test(name)) return;
    const [{ objectsNamed }, key] = [this.place.scope, [apiVersion, plural, namespace, name].join(' ')];
    objectsNamed.delete(key);
    objectsNamed.set(key, { apiVersion, plural, namespace, name });
  }

  private inCheck(request: ApiRequest, work: (target: Target | undefined) => Promise<void>): Promise<void> {
    return places.run(this.place, async () => {
      const target = targetOf(request);
      if (target) this.noteName(request, target);
      this.usedNamespace ||= isAbout(this.defaultNamespace, request);
      try {
        this.refusal.throwIfAborted();
        // Made only now, so that a check that just looks at the cluster writes nothing.
        const namespace = /^(namespaces|projects)$/.test(target?.plural ?? '') ? target?.name : target?.namespace;
        if (namespace === ownNamespaceName(this.cluster, 'restricted')) await ownNamespace(this.cluster, 'restricted');
        await work(target);
      } catch (error) {
        // oc may retry a request that got no answer.
        if (!(error instanceof ApiTrouble)) this.giveUp.abort(error);
        throw error;
      }
    });
  }

  private async stream(request: ApiRequest, target: Target | undefined, response: ServerResponse): Promise<void> {
    const hangUp = new AbortController();
    response.on('close', () => response.writableFinished || hangUp.abort());
    const opened = await this.relay.open(request, hangUp.signal).catch((error: unknown) => {
      if (!hangUp.signal.aborted) throw error;
    });
    if (!opened) return;
    const { response: answer } = opened;
    answer.on(
      'error',
      (error) => hangUp.signal.aborted || this.relay.noteTrouble(request, `got half an answer: ${error.message}`),
    );
    response.writeHead(answer.statusCode ?? 0, forNextHop(answer.headers)).flushHeaders();
    const isWatch = /[?&]watch=|\/watch\//.test(request.url);
    const hasObjects = target && !isConnection(target) && answer.headers['content-type']?.includes('json');
    const passing = hasObjects
      ? pipeline(answer.setEncoding('utf8'), findingSecrets(target, isWatch), response)
      : pipeline(answer, response);
    await passing.catch(() => response.destroy());
  }
}

/** Nothing is passed on before its credentials are known. A watch has an object on each line. */
function findingSecrets(
  { plural }: Target,
  byLine: boolean,
): (chunks: AsyncIterable<string>) => AsyncGenerator<string> {
  return async function* (chunks) {
    let held = '';
    for await (const chunk of chunks) {
      const lines = byLine ? (held + chunk).split('\n') : [held + chunk];
      held = lines.pop() ?? '';
      for (const line of lines) keepSecretsInJson(line, plural);
      yield* lines.map((line) => `${line}\n`);
    }
    keepSecretsInJson(held, plural);
    yield held;
  };
}

function forNextHop(headers: OutgoingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !/^(connection|keep-alive|transfer-encoding)$/.test(name)),
  );
}
