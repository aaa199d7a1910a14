import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring, type Api } from '../../api/client.ts';
import { nodes, type ApiObject } from '../../api/kinds.ts';
import type { Release } from '../../eras.ts';
import { DiskInFolder } from '../disk.ts';
import type { Machine, MachineSpec, Registration } from '../machine.ts';
import { formatCpus } from './cpu-set.ts';
import { BootJournal, journalFile } from './journal.ts';
import { onlineCpus, startKubelet, type KubeletState } from './kubelet-start.ts';
import { nodeConditions, nodeFacts } from './node-status.ts';

export interface Surroundings {
  api: Api;
  release: Release;
  rebootMs: number;
  kubeletPort: number;
  /** Called when the kubelet has started or stopped. */
  onKubelet: (machine: SimulatedMachine) => void;
}

const leaseRenewalMs = 10_000;

/** A folder for a disk, and a kubelet that keeps a Node and its Lease. */
export class SimulatedMachine extends DiskInFolder implements Machine {
  /** Set while the kubelet runs. */
  kubelet?: KubeletState;
  private renewal?: NodeJS.Timeout;
  private rebooting?: Promise<void>;

  constructor(
    readonly spec: MachineSpec,
    disk: string,
    private readonly registration: Registration,
    private readonly around: Surroundings,
  ) {
    super(disk);
  }

  async boot(): Promise<void> {
    const { release } = this.around;
    const { era } = release;
    const bootId = randomUUID();
    await this.writeFile('/proc/sys/kernel/random/boot_id', `${bootId}\n`);
    await this.writeFile('/sys/devices/system/cpu/online', `${formatCpus(onlineCpus)}\n`);
    await this.writeFile('/etc/hostname', `${this.spec.name}\n`);
    const sizing = (await this.readFile('/etc/node-sizing-enabled.env'))?.toString();
    if (sizing) await this.writeFile('/etc/node-sizing.env', sizing.replace(/^NODE_SIZING_ENABLED=.*\n/m, ''));
    const config = (await this.readFile('/etc/kubernetes/kubelet.conf'))?.toString();

    const journal = new BootJournal(this.spec.name.split('.')[0] ?? '', bootId, era);
    journal.add('init.scope', 'systemd', 1, 'Starting Kubernetes Kubelet...');
    let kubelet: KubeletState | undefined;
    try {
      kubelet = startKubelet(release, { config, sizing }, (source, message) =>
        journal.addKubelet('I', source, message),
      );
    } catch (error) {
      const failure = `failed to run Kubelet: ${(error as Error).message}`;
      journal.addKubelet('E', 'run.go:72', era === '4.3' ? failure : `"command failed" err=${JSON.stringify(failure)}`);
      console.error(`${this.spec.name}: ${failure}`);
    }
    this.appendFile(journalFile, journal.text);
    if (kubelet && !this.destroyed) await this.register(kubelet, bootId);
  }

  reboot(): Promise<void> {
    this.rebooting ??= (async () => {
      const { api, rebootMs } = this.around;
      const node = this.kubelet && (await api.watch(nodes)).get(this.spec.name);
      this.stopKubelet();
      const status = { conditions: nodeConditions(false, node?.status.conditions) };
      if (node) await api.patch(node, { status }, 'status').catch(ignoring(404));
      await sleep(rebootMs);
      await this.boot();
    })().finally(() => (this.rebooting = undefined));
    return this.rebooting;
  }

  destroy(): Promise<void> {
    this.destroyed = true;
    this.stopKubelet();
    return Promise.resolve(this.removeDisk());
  }

  private stopKubelet(): void {
    clearInterval(this.renewal);
    this.kubelet = undefined;
    this.around.onKubelet(this);
  }

  private async register(kubelet: KubeletState, bootId: string): Promise<void> {
    const { api, release, kubeletPort } = this.around;
    const { name, providerId } = this.spec;
    const { labels, taints } = this.registration;
    const { capacity, allocatable } = kubelet;
    const known = await api.get(nodes, name);
    const conditions = nodeConditions(true, known?.status.conditions);
    const status = { capacity, allocatable, conditions, ...nodeFacts(this.spec, release, bootId, kubeletPort) };
    const fresh = { ...nodes, metadata: { name, labels }, spec: { providerID: providerId, taints }, status };
    const node: ApiObject = await (known ? api.patch(known, { status }, 'status') : api.create(fresh));
    if (this.destroyed) return;
    this.kubelet = kubelet;
    this.around.onKubelet(this);
    const renew = (): void => void this.renewLease(node.metadata.uid).catch(console.error);
    this.renewal = setInterval(renew, leaseRenewalMs);
    renew();
  }

  private async renewLease(uid: string | undefined): Promise<void> {
    const { api } = this.around;
    const { name } = this.spec;
    const lease = {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name, namespace: 'kube-node-lease', ownerReferences: [{ ...nodes, name, uid }] },
      spec: {
        holderIdentity: name,
        leaseDurationSeconds: 40,
        renewTime: new Date().toISOString().replace('Z', '000Z'),
      },
    };
    if (!(await api.patch(lease, lease).catch(ignoring(404)))) await api.create(lease);
  }
}
