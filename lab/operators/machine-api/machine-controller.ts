import { setTimeout as sleep } from 'node:timers/promises';
import { cordon, drain } from '../../api/drain.ts';
import { dated, keyOf, nodes, type Node } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import type { MachineSpec } from '../../nodes/machine.ts';
import { refusalOf } from './ec2.ts';
import { group, machines, type Machine } from './kinds.ts';

const finalizer = `machine.${group}`;
/** As in any cloud, longer than the second in which creation times are kept. */
const launchMs = 1100;
const bootMs = 300;

/** Gives each Machine an instance, links it to its Node, and takes both away again. */
export async function startMachineController({ api, era, faults, fleet, log, profile }: Context): Promise<void> {
  const [view, nodeView] = await Promise.all([api.watch(machines), api.watch(nodes)]);
  /** Instances that are launched and have yet to fetch their Ignition config, by providerID. */
  const booting = new Map<string | undefined, MachineSpec>();

  const setStatus = (machine: Machine, status: object): Promise<Machine> => api.patch(machine, { status }, 'status');
  const nodeOf = ({ spec: { providerID } }: Machine): Node | undefined =>
    nodeView.all().find((node) => providerID && node.spec.providerID === providerID);

  async function launch(machine: Machine): Promise<void> {
    const { name } = machine.metadata;
    await setStatus(machine, { phase: 'Provisioning' });
    const errorMessage = profile.platform === 'AWS' && refusalOf(machine.spec.providerSpec.value);
    if (errorMessage) {
      log(`${name}: failed to create machine: ${errorMessage}`);
      const status = era === '4.3' ? 'True' : 'False';
      const failure = { type: 'MachineCreation', status, reason: 'MachineCreationFailed', message: errorMessage };
      const providerStatus = { conditions: dated([failure]) };
      await setStatus(machine, { phase: 'Failed', errorReason: 'InvalidConfiguration', errorMessage, providerStatus });
      return;
    }
    await sleep(launchMs);
    const instance = { ...fleet.nextSpec('worker'), ...(profile.platform === 'OpenStack' && { name }) };
    booting.set(instance.providerId, instance);
    await api.patch(machine, { spec: { providerID: instance.providerId } });
    await setStatus(machine, { phase: 'Provisioned', addresses: [{ type: 'InternalIP', address: instance.address }] });
    log(`${name}: created instance ${instance.providerId}`);
  }

  async function boot(instance: MachineSpec): Promise<void> {
    // Without a DNS record for api-int, Ignition tries for ever and the kubelet never starts.
    if (faults.has('BZ-1697968')) return;
    await sleep(bootMs);
    booting.delete(instance.providerId);
    await fleet.add(instance);
  }

  async function link(machine: Machine, node: Node): Promise<void> {
    const { metadata, taints = [] } = machine.spec;
    await api.update(node, ({ spec }) => ({
      metadata: { labels: metadata?.labels ?? {}, annotations: { [`${group}/machine`]: keyOf(machine) } },
      spec: { taints: [...(spec.taints ?? []).filter(({ key }) => !taints.some((own) => own.key === key)), ...taints] },
    }));
    const { name, uid } = node.metadata;
    await setStatus(machine, { phase: 'Running', nodeRef: { kind: 'Node', name, uid } });
  }

  async function terminate(machine: Machine): Promise<void> {
    await setStatus(machine, { phase: 'Deleting' });
    booting.delete(machine.spec.providerID);
    const node = nodeOf(machine);
    if (node) {
      const { name } = node.metadata;
      await cordon(api, name, true);
      await drain(api, name, { log });
      await fleet.remove(name);
      await sleep(bootMs);
      await api.delete(node);
    }
    await api.patch(machine, { metadata: { finalizers: null } });
    log(`${machine.metadata.name}: machine deletion successful`);
  }

  const queue = new WorkQueue(log, async (key) => {
    // Read afresh: the answer to the write that lets an object go still shows it.
    const known = view.get(key);
    const machine = known && (await api.get(machines, known.metadata.name, known.metadata.namespace));
    if (!machine) return;
    const { metadata, spec, status } = machine;
    if (metadata.deletionTimestamp) return terminate(machine);
    if (!metadata.finalizers) return void (await api.patch(machine, { metadata: { finalizers: [finalizer] } }));
    if (status?.phase === 'Failed' || status?.nodeRef) return;
    if (!spec.providerID) return launch(machine);
    const [instance, node] = [booting.get(spec.providerID), nodeOf(machine)];
    if (instance) await boot(instance);
    else if (node) await link(machine, node);
  });
  view.onChange((machine) => queue.add(keyOf(machine)));
  nodeView.onChange(({ spec }, { previous }) => {
    const machine = !previous && view.all().find((one) => one.spec.providerID === spec.providerID);
    if (machine) queue.add(keyOf(machine));
  });
}

export async function untilMachinesSettle({ api }: Context): Promise<void> {
  const view = await api.watch(machines);
  await view.until(() => view.all().every(({ status }) => /Running|Failed/.test(status?.phase ?? '')));
}
