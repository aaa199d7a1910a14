import type { Labels } from '../api/kinds.ts';
import type { Era } from '../eras.ts';
import type { Setup } from '../extension.ts';
import type { Machine, MachineMaker, MachineSpec, Role } from './machine.ts';

export const zoneLabel = { '4.3': 'failure-domain.beta.kubernetes.io/zone', current: 'topology.kubernetes.io/zone' };

function labelsOf({ name, role, instanceType, region, zone }: MachineSpec, era: Era): Labels {
  return {
    'kubernetes.io/hostname': name.split('.')[0] ?? name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    // A kubelet registers these too. Left out, the node controller adds them at some time after the lab is ready.
    'beta.kubernetes.io/os': 'linux',
    'beta.kubernetes.io/arch': 'amd64',
    'node.openshift.io/os_id': 'rhcos',
    [`node-role.kubernetes.io/${role}`]: '',
    'beta.kubernetes.io/instance-type': instanceType,
    'failure-domain.beta.kubernetes.io/region': region,
    [zoneLabel['4.3']]: zone,
    ...(era === 'current' && {
      'node.kubernetes.io/instance-type': instanceType,
      'topology.kubernetes.io/region': region,
      [zoneLabel.current]: zone,
      ...(role === 'master' && { 'node-role.kubernetes.io/control-plane': '' }),
    }),
  };
}

/** The lab's machines, by the names of their Nodes. */
export class Fleet {
  private readonly machines = new Map<string, Machine>();
  private readonly provisioners: ((machine: Machine) => Promise<void>)[] = [];
  private readonly issued = { master: 0, worker: 0 };

  constructor(
    private readonly setup: Setup,
    private readonly make: MachineMaker,
  ) {}

  get(name: string): Machine | undefined {
    return this.machines.get(name);
  }

  all(): Machine[] {
    return [...this.machines.values()];
  }

  /** A fresh name, address and providerID in the profile's style. Change any of it before `add`. */
  nextSpec(role: Role): MachineSpec {
    const { profile, infrastructureName } = this.setup;
    const index = this.issued[role]++;
    const address = `10.0.${(role === 'master' ? 64 : 128) + Math.floor(index / 200)}.${10 + (index % 200)}`;
    return { role, address, ...profile.instance({ role, index, address, infrastructureName }) };
  }

  /** Has every new machine's disk written before its first boot, as Ignition does. */
  onProvision(provision: (machine: Machine) => Promise<void>): void {
    this.provisioners.push(provision);
  }

  async add(spec: MachineSpec): Promise<Machine> {
    if (this.machines.has(spec.name)) throw new Error(`There is already a machine named ${spec.name}.`);
    const taints = spec.role === 'master' ? [{ key: 'node-role.kubernetes.io/master', effect: 'NoSchedule' }] : [];
    const machine = this.make(spec, { labels: labelsOf(spec, this.setup.era), taints });
    this.machines.set(spec.name, machine);
    for (const provision of this.provisioners) await provision(machine);
    await machine.boot();
    return machine;
  }

  /** Deleting the Node is up to the caller, as it is in a cloud. */
  async remove(name: string): Promise<void> {
    const machine = this.machines.get(name);
    this.machines.delete(name);
    await machine?.destroy();
  }

  async destroyAll(): Promise<void> {
    await Promise.all(this.all().map(({ spec }) => this.remove(spec.name)));
  }
}
