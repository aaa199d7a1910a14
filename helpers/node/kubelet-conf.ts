import { parseDocument } from 'yaml';
import { Inconclusive } from 'reverify';
import { isRecord } from 'reverify/domain';

export const kubeletConfPath = '/etc/kubernetes/kubelet.conf';

export type KubeletSettings = Record<string, unknown>;

/** Over the releases the file is hand-written YAML, one-line JSON, indented JSON or sorted YAML. YAML covers them all. */
export function parseKubeletConf(text: string, where: string): KubeletSettings {
  const document = parseDocument(text);
  const conf: unknown = document.errors.length === 0 ? document.toJS() : undefined;
  if (!isRecord(conf) || conf.kind !== 'KubeletConfiguration') {
    throw new Inconclusive(
      `${kubeletConfPath} of ${where} is not a KubeletConfiguration: ${JSON.stringify(text.slice(0, 200))}`,
    );
  }
  return conf;
}

/** The fields that these settings name, as the file spells them, for a bug comment. */
export function excerptOf(text: string, fields: string[]): string {
  return fields
    .map(
      (field) => new RegExp(`"${field}": ?("[^"]*"|[^,{}\\n]*)|^${field}:.*`, 'm').exec(text)?.[0] ?? `(no ${field})`,
    )
    .join('\n');
}
