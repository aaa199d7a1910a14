import { createHash } from 'node:crypto';
import { dated, timestamp, type Condition } from '../../api/kinds.ts';
import type { Release } from '../../eras.ts';
import type { MachineSpec } from '../machine.ts';

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A real Node lists 50 images, which are most of its size. */
const images = Array.from({ length: 50 }, (_, at) => ({
  names: ['release', 'mirror'].map(
    (repository) => `registry.lab.test/openshift/${repository}@sha256:${digest(`${at}`)}`,
  ),
  sizeBytes: 1_200_000_000 - at * 17_000_000,
}));

export function nodeConditions(ready: boolean, earlier?: Condition[]): Condition[] {
  const conditions = [
    { type: 'MemoryPressure', status: 'False', reason: 'KubeletHasSufficientMemory' },
    { type: 'DiskPressure', status: 'False', reason: 'KubeletHasNoDiskPressure' },
    { type: 'PIDPressure', status: 'False', reason: 'KubeletHasSufficientPID' },
    ready
      ? { type: 'Ready', status: 'True', reason: 'KubeletReady', message: 'kubelet is posting ready status' }
      : { type: 'Ready', status: 'False', reason: 'KubeletNotReady', message: 'node is shutting down' },
  ];
  return dated(conditions, earlier).map((condition) => ({ ...condition, lastHeartbeatTime: timestamp() }));
}

export function nodeFacts(
  { name, address, providerId }: MachineSpec,
  release: Release,
  bootID: string,
  port: number,
): object {
  const machineID = digest(providerId).slice(0, 32);
  return {
    addresses: [
      { type: 'InternalIP', address },
      { type: 'ExternalIP', address: '127.0.0.1' },
      { type: 'Hostname', address: name },
    ],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
    nodeInfo: {
      bootID,
      machineID,
      systemUUID: machineID.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
      architecture: 'amd64',
      operatingSystem: 'linux',
      osImage: `Simulated CoreOS ${release.openshift}`,
      kubeletVersion: `v${release.kubernetes}`,
      containerRuntimeVersion: `cri-o://${release.kubernetes}`,
    },
    images,
  };
}
