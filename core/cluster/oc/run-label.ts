// A manifest or a patch does not know of the labels that the run has put on its object, and must not take them off.
import { isRecord } from '../../settings/sources.ts';
import { batchLabel } from '../change/batches.ts';
import { valueAt, withValueAt } from '../change/json.ts';
import { runLabel } from '../change/undo-step.ts';
import type { KubeObject } from '../kinds.ts';
import { contentOf, isApply, withContent, type ApiRequest } from './api-request.ts';

const labelsPath = ['metadata', 'labels'];

export function keepingRunLabels(request: ApiRequest, { metadata: { labels = {} } }: KubeObject): ApiRequest {
  const ours = Object.fromEntries(Object.entries(labels).filter(([key]) => [runLabel, batchLabel].includes(key)));
  const withOurs = (given: unknown): Record<string, string> => ({ ...(given as object), ...ours });
  const content = contentOf(request);
  if (Array.isArray(content)) {
    const operations = content as { op?: string; path?: string; value?: unknown }[];
    const replacesAll = ({ op = '', path }: (typeof operations)[number]): boolean =>
      path === '/metadata/labels' && ['add', 'replace', 'remove'].includes(op);
    return withContent(
      request,
      operations.map((one) => (replacesAll(one) ? { ...one, op: 'add', value: withOurs(one.value) } : one)),
    );
  }
  if (!isRecord(content) || !isRecord(content.metadata)) return request;
  if (request.method === 'PUT' || isApply(request))
    return withContent(request, withValueAt(content, labelsPath, withOurs(valueAt(content, labelsPath))));
  if (content.metadata.labels !== null) return request;
  const others = Object.keys(labels).flatMap((key) => (key in ours ? [] : [[key, null] as const]));
  return withContent(request, withValueAt(content, labelsPath, Object.fromEntries(others)));
}
