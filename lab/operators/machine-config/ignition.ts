import { gunzipSync } from 'node:zlib';
import type { Era } from '../../eras.ts';
import type { IgnitionFile, MachineConfig } from './kinds.ts';

export function ignitionFile(path: string, text: string, era: Era): IgnitionFile {
  const old = { filesystem: 'root', contents: { source: `data:,${encodeURIComponent(text)}`, verification: {} } };
  const source = `data:text/plain;charset=utf-8;base64,${Buffer.from(text).toString('base64')}`;
  return {
    path,
    ...{ mode: 0o644 },
    ...(era === '4.3' ? old : { overwrite: true, contents: { compression: '', source } }),
  };
}

export function ignitionConfig(files: IgnitionFile[], era: Era): object {
  return { ignition: { version: era === '4.3' ? '2.2.0' : '3.5.0' }, storage: { files } };
}

export function filesOf(config: MachineConfig): IgnitionFile[] {
  return config.spec?.config?.storage?.files ?? [];
}

export function contentsOf({ path, contents }: IgnitionFile): Buffer {
  const [, type, data] = /^data:([^,]*),(.*)$/s.exec(contents?.source ?? 'data:,') ?? [];
  if (data === undefined) throw new Error(`could not decode file "${path}": its source is not a data URL`);
  const bytes = Buffer.from(decodeURIComponent(data), type?.endsWith(';base64') ? 'base64' : 'utf8');
  return contents?.compression === 'gzip' ? gunzipSync(bytes) : bytes;
}
