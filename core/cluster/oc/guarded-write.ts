// Takes a write of oc through the gate, whatever subcommand made it.
import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { claim } from '../../scenario/claims.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import { isRecord } from '../../settings/sources.ts';
import { inBatch } from '../change/batches.ts';
import { editsBetween } from '../change/edits.ts';
import { isOrdinary, kindsWithEffects } from '../change/effects.ts';
import { isOwnNamespace, passGate, type Passage } from '../change/gate.ts';
import { valueAt, withValueAt } from '../change/json.ts';
import { conflictsTolerated, describeSubject, fetchSubject, isFromRun } from '../change/object-writes.ts';
import { patchObject, subjectOf } from '../change/object-writes.ts';
import { noteIfUnlabelled } from '../change/recording.ts';
import { projectMark, runLabel, type Subject } from '../change/undo-step.ts';
import { isVirtual } from '../change/virtual.ts';
import { hasClaims, ownObject } from '../change/write-claims.ts';
import type { Cluster } from '../cluster.ts';
import { servedResource } from '../discovery.ts';
import { internal } from '../internal.ts';
import { namespaces, pathOf, resourceOf, type Kind, type KubeObject } from '../kinds.ts';
import { asDryRun, contentOf, isApply, queryOf, withContent, type ApiRequest, type Target } from './api-request.ts';
import { withMetadata } from './protobuf.ts';
import type { Answer, Relay } from './relay.ts';
import { keepingRunLabels } from './run-label.ts';

const versionPath = ['metadata', 'resourceVersion'];

export class GuardedWrite {
  private inside = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly relay: Relay,
    private readonly request: ApiRequest,
    private readonly target: Target,
  ) {}

  /** Throws, with nothing sent, where the write is not allowed. */
  async answer(): Promise<Answer> {
    const { cluster, request, target } = this;
    const { method } = request;
    const { name, subresource } = target;
    this.inside = await isOwnNamespace(cluster, target.namespace);
    if (this.inside && !this.needsALook()) return this.sendAsItIs();
    if (this.resource === 'projectrequests.project.openshift.io') return this.requestProject();
    if (isVirtual(target) || (name === undefined && method !== 'POST')) return this.sendBlind();
    if (name === undefined) return this.create();

    for (let conflicts = 0; conflicts <= conflictsTolerated; conflicts++) {
      const read = await this.read(name);
      const mayCreate = !subresource && (method === 'PUT' || isApply(request));
      if (read.status === 404 && mayCreate) return this.create();
      if (read.status !== 200) return read;
      const before = objectIn(read);
      const subject = subjectOf(this.kindOf(before), before.metadata);
      if (subresource ? subresource === 'eviction' : method === 'DELETE')
        return this.send({ subject, before, orphans: !this.inside && orphans(request) }, () => request);
      const isOwn = this.inside || isFromRun(before, cluster.runId);
      if (subresource && subresource !== 'scale' && !(isOwn && subresource === 'ephemeralcontainers')) {
        const noUndo = isOwn ? undefined : `writes the ${subresource} of ${describeSubject(subject)}`;
        return this.send({ subject, before, after: before, noUndo }, () => request);
      }
      const answer = await this.edit(subject, before);
      if (answer) return answer;
    }
    throw this.refusal('others keep changing the object');
  }

  private get resource(): string {
    return resourceOf({ ...this.target, kind: '' });
  }

  /** A Project is its namespace under another name. */
  private kindOf({ kind }: KubeObject): Kind {
    return this.resource === 'projects.project.openshift.io' ? namespaces : { ...this.target, kind };
  }

  /** In the check's own namespace, only what may disturb something, meet another check or outlast the namespace. */
  private needsALook(): boolean {
    const { request, resource, target } = this;
    if (request.method === 'DELETE') return false;
    if (!isOrdinary(resource)) return true;
    if (isVirtual(target) || ![undefined, 'scale', 'ephemeralcontainers'].includes(target.subresource)) return false;
    const hasRules = hasClaims(resource) || kindsWithEffects().some((kind) => resourceOf(kind) === resource);
    return hasRules || request.body.includes('finalizers');
  }

  /** For a write of which it cannot be known beforehand what it changes. */
  private async sendBlind(): Promise<Answer> {
    const { request, target, cluster } = this;
    const { kind = target.plural } = (await servedResource(cluster[internal].api, { ...target, kind: '' })) ?? {};
    const sentName = valueAt(contentOf(request), ['metadata', 'name']);
    const name = target.name ?? (typeof sentName === 'string' && sentName ? sentName : '*');
    const subject = subjectOf({ ...target, kind }, { name, namespace: target.namespace });
    const object = { apiVersion: target.apiVersion, kind, metadata: { name, namespace: target.namespace } };
    const what = target.subresource ? `sends ${target.subresource} to` : `sends ${request.method} for`;
    const noUndo = isVirtual(subject) && !this.inside ? undefined : `${what} ${describeSubject(subject)}`;
    return this.send({ subject, before: object, after: object, noUndo }, () => request);
  }

  private async create(): Promise<Answer> {
    const { request, target } = this;
    const sent = contentOf(request);
    // The server spells out Protobuf, and a manifest that lacks its kind. What it refuses another user needs no consent.
    const preview =
      isManifest(sent) && !request.headers['impersonate-user']
        ? undefined
        : await this.relay.exchange(asDryRun(request));
    // The name may be taken only for as long as another check runs.
    if (preview?.status === 409 && !this.inside)
      claim(ownObject({ ...target, name: valueAt(objectIn(preview), ['details', 'name']) as string }));
    if (preview && preview.status >= 300) return preview;
    const draft = preview ? objectIn(preview) : (sent as KubeObject);
    // The undo needs the name before the server has given one.
    const name = target.name ?? (draft.metadata.name || generatedName(draft));
    if (!name) return this.relay.exchange(asDryRun(request));
    const subject = subjectOf(this.kindOf(draft), { name, namespace: target.namespace });
    const marked = <T>(object: T, batch?: string): T =>
      this.labelled(withValueAt(object, ['metadata', 'name'], name), batch);

    const answer = await this.send({ subject, after: marked(draft), takesBatch: true }, (batch) => {
      if (!isRecord(sent))
        return { ...request, body: withMetadata(request.body, marked({ metadata: { name } }, batch).metadata) };
      const content = marked(sent, batch);
      // A version that it cannot have makes the server refuse, should someone else create the object just now.
      return withContent(request, isApply(request) ? withValueAt(content, versionPath, '1') : content);
    });
    if (answer.status < 300 && !this.inside)
      noteIfUnlabelled(this.cluster, subject, await fetchSubject(this.cluster[internal].api, subject));
    return answer;
  }

  private async requestProject(): Promise<Answer> {
    const { request, cluster } = this;
    const project = contentOf(request);
    if (!isRecord(project)) throw this.refusal('its ProjectRequest cannot be read');
    const name = valueAt(project, ['metadata', 'name']) as string;
    const subject = subjectOf(namespaces, { name });
    const asked = typeof project.description === 'string' ? project.description : '';
    const description = `${asked} ${projectMark(cluster.runId)}`.trim();
    const after = this.labelled<KubeObject>({ apiVersion: 'v1', kind: namespaces.kind, metadata: { name } });
    const answer = await this.send({ subject, after }, () => withContent(request, { ...project, description }));
    if (answer.status >= 300) return answer;

    const { uid = '' } = objectIn(answer).metadata;
    await patchObject(cluster[internal].api, { subject, uid }, ({ metadata }) => ({
      metadata: {
        labels: after.metadata.labels,
        annotations: Object.fromEntries(
          Object.entries(metadata.annotations ?? {}).flatMap(([key, value]) =>
            value === description ? [[key, asked]] : [],
          ),
        ),
      },
    }));
    return answer;
  }

  /** A dry run tells what the write changes. Undefined if someone else wrote in between, so that it must start again. */
  private async edit(subject: Subject, before: KubeObject): Promise<Answer | undefined> {
    const isLabelled = !this.target.subresource && isFromRun(before, this.cluster.runId);
    const request = isLabelled ? keepingRunLabels(this.request, before) : this.request;
    const preview = await this.relay.exchange(asDryRun(request));
    if (preview.status === 400 && /dry.?run/i.test(preview.body.toString())) {
      if (this.inside && isOrdinary(this.resource)) return this.sendAsItIs();
      const noUndo = `edits ${describeSubject(subject)} in a way that is not known, since the server refuses a dry run`;
      return this.send({ subject, before, after: before, noUndo }, () => request);
    }
    if (preview.status >= 300) return preview;
    const previewed = objectIn(preview);
    const { resourceVersion = '' } = before.metadata;
    if (previewed.metadata.resourceVersion !== resourceVersion) return undefined;

    const after = this.target.subresource === 'scale' ? scaled(before, previewed) : previewed;
    const noUndo =
      after === before && !this.inside
        ? `scales ${describeSubject(subject)}, which has no spec.replicas to put back`
        : undefined;
    const answer = await this.send({ subject, before, after, noUndo }, () => pinned(request, resourceVersion));
    return answer.status === 409 ? undefined : answer;
  }

  private async send(passage: Passage, requestFor: (batch?: string) => ApiRequest): Promise<Answer> {
    const { api } = this.cluster[internal];
    const { runId } = this.cluster;
    const passed = await passGate(this.cluster, { ...passage, inside: this.inside });
    const answer = await this.deliver(requestFor(passed.batch));
    const { before, after } = passage;
    // What the server allocates, such as a node port, differs from that of the dry run.
    if (
      before &&
      after &&
      after !== before &&
      !this.target.subresource &&
      answer.status < 300 &&
      String(answer.headers['content-type']).includes('json')
    ) {
      const stored = editsBetween(before, objectIn(answer));
      if (!isDeepStrictEqual(stored, editsBetween(before, after))) await passed.amend(stored);
    }
    const isRefused = answer.status >= 400 && answer.status < 500;
    if (isRefused && (passage.before ?? !isFromRun(await fetchSubject(api, passage.subject), runId)))
      await passed.retract();
    return answer;
  }

  private async sendAsItIs(): Promise<Answer> {
    await this.cluster[internal].ledger.update();
    return this.deliver(this.request);
  }

  private deliver(request: ApiRequest): Promise<Answer> {
    const { scope } = here();
    scope.signal.throwIfAborted();
    return scope.finishFirst(this.relay.exchange(request));
  }

  private read(name: string): Promise<Answer> {
    const url = pathOf({ ...this.target, kind: '' }, { name, namespace: this.target.namespace });
    return this.relay.exchange({ method: 'GET', url, headers: { 'user-agent': 'reverify' }, body: Buffer.alloc(0) });
  }

  private labelled<T>(object: T, batch?: string): T {
    if (this.inside) return object;
    return inBatch(withValueAt(object, ['metadata', 'labels', runLabel], this.cluster.runId), batch);
  }

  private refusal(objection: string): Inconclusive {
    return new Inconclusive(`Cannot send ${this.request.method} ${this.request.url.split('?')[0]}: ${objection}.`);
  }
}

function objectIn({ body }: Answer): KubeObject {
  return JSON.parse(body.toString()) as KubeObject;
}

function isManifest(content: unknown): content is KubeObject {
  return isRecord(content) && typeof content.kind === 'string' && isRecord(content.metadata);
}

/** As the server makes one. */
function generatedName(draft: KubeObject): string | undefined {
  const [stem, letters] = [valueAt(draft, ['metadata', 'generateName']), 'bcdfghjklmnpqrstvwxz2456789'];
  const suffix = Array.from({ length: 5 }, () => letters[randomInt(letters.length)]).join('');
  return typeof stem === 'string' ? stem.slice(0, 58) + suffix : undefined;
}

function scaled(before: KubeObject, scale: KubeObject): KubeObject {
  const path = ['spec', 'replicas'];
  return valueAt(before, path) === null ? before : withValueAt(before, path, valueAt(scale, path) ?? 0);
}

function orphans(request: ApiRequest): boolean {
  const options = { ...Object.fromEntries(queryOf(request)), ...(contentOf(request) as object | undefined) };
  return (
    valueAt(options, ['propagationPolicy']) === 'Orphan' ||
    [true, 'true'].includes(valueAt(options, ['orphanDependents']) as string)
  );
}

/** The same write, but only if the object is still as it was read. */
function pinned(request: ApiRequest, version: string): ApiRequest {
  const content = contentOf(request);
  if (Array.isArray(content))
    return withContent(request, [
      ...(content as unknown[]),
      { op: 'add', path: `/${versionPath.join('/')}`, value: version },
    ]);
  return isRecord(content) && !valueAt(content, versionPath)
    ? withContent(request, withValueAt(content, versionPath, version))
    : request;
}
