// What one of oc's requests is about.
import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import { parse } from 'yaml';
import { isRecord } from '../../settings/sources.ts';
import { valueAt } from '../change/json.ts';
import { isVirtual } from '../change/virtual.ts';

export interface ApiRequest {
  method: string;
  /** The path and the query. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Target {
  apiVersion: string;
  plural: string;
  namespace?: string;
  name?: string;
  subresource?: string;
}

const resourcePath =
  /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:\/namespaces\/([^/]+)(?!\/(?:status|finalize)$)(?=\/.))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+)(?:\/.*)?)?$/;

/** Undefined for what is no resource, and for a path that the server might read otherwise than we do. */
export function targetOf({ url }: ApiRequest): Target | undefined {
  const path = (url.split('?')[0] ?? '').replace(/\/$/, '');
  const [, core, grouped, ...segments] = resourcePath.exec(path) ?? [];
  const apiVersion = core ?? grouped;
  if (!apiVersion || /\/(\.|%2e){1,2}(\/|$)|%2f|%(?![\da-f]{2})/i.test(path)) return undefined;
  const [namespace, plural = '', name, subresource] = segments.map((segment) => segment && unescape(segment));
  return { apiVersion, plural, namespace, name, subresource };
}

export function queryOf({ url }: ApiRequest): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
}

/** The body, unless it is Protobuf or malformed. */
export function contentOf({ headers, body }: ApiRequest): unknown {
  if (headers['content-type']?.includes('protobuf')) return undefined;
  try {
    return headers['content-type']?.includes('yaml')
      ? parse(body.toString(), { version: '1.1' })
      : JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export function withContent(request: ApiRequest, content: unknown): ApiRequest {
  const isPatch = request.method === 'PATCH';
  const headers = isPatch ? request.headers : { ...request.headers, 'content-type': 'application/json' };
  return { ...request, headers, body: Buffer.from(JSON.stringify(content)) };
}

export function isApply({ headers }: ApiRequest): boolean {
  return !!headers['content-type']?.includes('apply-patch');
}

export function asDryRun(request: ApiRequest): ApiRequest {
  const url = `${request.url}${request.url.includes('?') ? '&' : '?'}dryRun=All`;
  return { ...request, url, headers: { ...request.headers, accept: 'application/json' } };
}

/** It reaches into a pod, a node or a service, where nothing can be undone. */
export function isConnection(target: Target | undefined): boolean {
  return target?.apiVersion === 'v1' && ['exec', 'attach', 'portforward', 'proxy'].includes(target.subresource ?? '');
}

const answersOnly =
  /^((authorization|authentication)\.k8s\.io|(authorization|security|oauth)\.openshift\.io)\/\w+ \w+reviews$|^template\.openshift\.io\/v1 processedtemplates$|^v1 serviceaccounts token$/;

/** Whether the server stores nothing for it. */
export function changesNothing(request: ApiRequest, target: Target | undefined): boolean {
  if (['GET', 'HEAD', 'OPTIONS'].includes(request.method) || isConnection(target)) return true;
  if (!target) return false;
  if (answersOnly.test([target.apiVersion, target.plural, target.subresource].join(' ').trim())) return true;
  // `oc debug` looks an image up with an import that imports nothing.
  if (target.plural === 'imagestreamimports' && valueAt(contentOf(request), ['spec', 'import']) === false) return true;
  return isDryRun(request, target) && !isVirtual(target);
}

function isDryRun(request: ApiRequest, target: Target): boolean {
  const isAsked = (options: unknown): boolean => isRecord(options) && String(options.dryRun) === 'All';
  // A deletion that has a body takes its options from there alone.
  if (request.method === 'DELETE' && request.body.length > 0) return isAsked(contentOf(request));
  if (target.subresource === 'eviction' && isAsked(valueAt(contentOf(request), ['deleteOptions']))) return true;
  return queryOf(request).get('dryRun') === 'All';
}
