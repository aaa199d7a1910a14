import { spawnSync } from 'node:child_process';
import { expect } from 'chai';
import type { Lab } from '../../lab/index.ts';
import { eventually, oc, ocCreate, ocJson } from '../support/lab.ts';

export const mco = 'machineconfiguration.openshift.io';

/** The live processes whose command line names the folder, and their children. */
export function processesOf(dir: string): { pid: number; command: string }[] {
  const all = processTable();
  const roots = all.filter(({ command }) => command.includes(dir));
  return [...roots, ...all.filter(({ parent }) => roots.some(({ pid }) => pid === parent))];
}

export function stillRunning(processes: { pid: number }[]): string[] {
  return processTable().flatMap(({ pid, command }) => (processes.some((known) => known.pid === pid) ? command : []));
}

function processTable() {
  const { stdout } = spawnSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function createPool(lab: Lab, name: string, labels: object = { pool: name }) {
  return ocCreate(lab, {
    apiVersion: `${mco}/v1`,
    kind: 'MachineConfigPool',
    metadata: { name, labels },
    spec: {
      machineConfigSelector: { matchExpressions: [{ key: `${mco}/role`, operator: 'In', values: ['worker', name] }] },
      nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${name}`]: '' } },
    },
  });
}

/** For the pools labelled pool=POOL. */
export function createKubeletConfig(lab: Lab, name: string, pool: string, kubeletConfig: object) {
  const spec = { machineConfigPoolSelector: { matchLabels: { pool } }, kubeletConfig };
  return ocCreate(lab, { apiVersion: `${mco}/v1`, kind: 'KubeletConfig', metadata: { name }, spec });
}

export async function conditionsOf(lab: Lab, kubeletConfig: string): Promise<string[]> {
  const { status } = await ocJson(lab, ['get', 'kubeletconfig', kubeletConfig]);
  return (status?.conditions ?? []).map(({ type, status }) => `${type}=${status}`);
}

export async function renderedFile(lab: Lab, pool: string, path = '/etc/kubernetes/kubelet.conf'): Promise<string> {
  const { spec } = await ocJson(lab, ['get', 'mcp', pool]);
  const config = await ocJson(lab, ['get', 'mc', spec.configuration.name]);
  return (await fetch(config.spec.config.storage.files.find((file) => file.path === path).contents.source)).text();
}

export function untilRendered(lab: Lab, pool: string, text: string): Promise<string> {
  return eventually(async () => {
    const conf = await renderedFile(lab, pool);
    expect(conf).to.include(text);
    return conf;
  });
}

export async function nodeNames(lab: Lab, role: string): Promise<string[]> {
  const { items } = await ocJson(lab, ['get', 'nodes', '-l', `node-role.kubernetes.io/${role}`]);
  return items.map(({ metadata }) => metadata.name);
}

export function onNode(lab: Lab, node: string, script: string): Promise<string> {
  return oc(lab, ['debug', `node/${node}`, '--to-namespace=openshift', '--', 'chroot', '/host', 'sh', '-c', script]);
}

export function restrictedPod(name: string, nodeName: string, script: string, container: object = {}) {
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: name } },
    spec: {
      nodeName,
      restartPolicy: 'Never',
      containers: [{ name, image: 'any', command: ['sh', '-c', script], securityContext, ...container }],
    },
  };
}
