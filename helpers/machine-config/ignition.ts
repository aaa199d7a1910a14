import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import type { Cluster } from '../cluster/cluster.ts';
import { kubeletConfPath } from '../node/kubelet-conf.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import { machineConfigs } from './kinds.ts';

/** The kubelet.conf in a MachineConfig. Nothing else of it is kept: a rendered one holds the pull secret. */
export async function kubeletConfIn(cluster: Cluster, machineConfig: string): Promise<string> {
  const { spec } = await cluster.get(machineConfigs, { name: machineConfig });
  // Old releases keep every version of a file, and the last one is what ends up on disk.
  const { source = '', compression } =
    spec.config?.storage?.files?.findLast(({ path }) => path === kubeletConfPath)?.contents ?? {};
  const [, mediaType, data] = /^data:([^,]*),(.*)$/s.exec(source) ?? [];
  if (data === undefined) throw new Inconclusive(`MachineConfig ${machineConfig} has no ${kubeletConfPath}.`);
  const bytes = Buffer.from(unescape(data), mediaType?.endsWith(';base64') ? 'base64' : 'utf8');
  return (compression === 'gzip' ? gunzipSync(bytes) : bytes).toString();
}
