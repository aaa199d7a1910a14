import { ignoring, type Api } from '../../api/client.ts';
import { nodes } from '../../api/kinds.ts';
import { DiskInFolder } from '../disk.ts';
import type { Machine, MachineSpec, Registration } from '../machine.ts';
import type { Power } from './power.ts';

/** What one machine is given by the lab. */
interface Rack {
  api: Api;
  systemFiles(): Promise<Record<string, string>>;
  powerOn(): Power;
  unplug(): void;
}

/** A real kubelet, containerd and journald over a folder for a disk. */
export class RealMachine extends DiskInFolder implements Machine {
  private power?: Power;
  private rebooting?: Promise<void>;

  constructor(
    readonly spec: MachineSpec,
    disk: string,
    private readonly registration: Registration,
    private readonly rack: Rack,
  ) {
    super(disk);
  }

  async boot(): Promise<void> {
    if (this.destroyed) return;
    for (const [file, contents] of Object.entries(await this.rack.systemFiles())) {
      if (!(await this.readFile(file))) await this.writeFile(file, contents);
    }
    await this.register();
    if (this.destroyed) return;
    this.power ??= this.rack.powerOn();
    await this.power.on;
  }

  reboot(): Promise<void> {
    this.rebooting ??= this.powerOff()
      .then(() => this.boot())
      .finally(() => (this.rebooting = undefined));
    return this.rebooting;
  }

  async destroy(): Promise<void> {
    if (this.destroyed) return;
    this.destroyed = true;
    this.rack.unplug();
    await this.powerOff();
    this.removeDisk();
  }

  private async powerOff(): Promise<void> {
    await this.power?.off();
    this.power = undefined;
  }

  /** Unlike OpenShift's, this kubelet refuses to give itself a role label, so its Node is made for it. */
  private async register(): Promise<void> {
    const { name, providerId } = this.spec;
    const { labels, taints } = this.registration;
    const node = { ...nodes, metadata: { name, labels }, spec: { providerID: providerId, taints } };
    await this.rack.api.create(node).catch(ignoring(409));
  }
}
