import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { Inconclusive, type Cluster } from 'reverify';
import { kubeletConfPath } from 'reverify/node';
import { machineConfigs, type MachineConfig } from './kinds.ts';

export function pathsIn(config: MachineConfig | undefined): string[] {
  return config?.spec.config?.storage?.files?.map(({ path }) => path) ?? [];
}

/** The text of one file. Keep nothing else of a MachineConfig: a rendered one holds the pull secret. */
export function fileIn(config: MachineConfig | undefined, path: string): string | undefined {
  // Old releases keep every version of a file, and the last one is what ends up on disk.
  const { source = '', compression } =
    config?.spec.config?.storage?.files?.findLast((file) => file.path === path)?.contents ?? {};
  const [, mediaType, data] = /^data:([^,]*),(.*)$/s.exec(source) ?? [];
  if (data === undefined) return undefined;
  const bytes = Buffer.from(unescape(data), mediaType?.endsWith(';base64') ? 'base64' : 'utf8');
  return (compression === 'gzip' ? gunzipSync(bytes) : bytes).toString();
}

export async function kubeletConfIn(cluster: Cluster, machineConfig: string): Promise<string> {
  const text = fileIn(await cluster.get(machineConfigs, { name: machineConfig }), kubeletConfPath);
  if (text === undefined) throw new Inconclusive(`MachineConfig ${machineConfig} has no ${kubeletConfPath}.`);
  return text;
}

/** An Ignition config that writes these texts to their paths, in the version that the rendered config has. */
export function ignitionWriting(files: Record<string, string>, rendered: MachineConfig): object {
  const version = rendered.spec.config?.ignition?.version ?? '3.2.0';
  const written = Object.entries(files).map(([path, text]) => {
    if (!path.startsWith('/')) throw new Error(`The file "${path}" of a MachineConfig needs an absolute path.`);
    return {
      path,
      mode: 0o644,
      contents: { source: `data:text/plain;charset=utf-8;base64,${Buffer.from(text).toString('base64')}` },
      ...(version.startsWith('2.') ? { filesystem: 'root' } : { overwrite: true }),
    };
  });
  return { ignition: { version }, ...(written.length > 0 && { storage: { files: written } }) };
}
