import { ignoring, type Api } from '../../api/client.ts';
import type { Informer } from '../../api/informer.ts';
import { isReady, keyOf, timestamp, type Container, type Pod } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import { onlineCpus } from './kubelet-start.ts';
import { podStatus, shouldBeReady, type ContainerState } from './pod-status.ts';
import { parseQuantity } from './quantity.ts';
import type { Command, Shell } from './shell.ts';
import type { SimulatedMachine } from './simulated-machine.ts';

interface Started {
  nodeName: string;
  /** By container name. Only pods that run to completion have them. */
  commands: Map<string, Command>;
  /** The CPUs that each container has to itself. */
  pinned: number[][];
  reported?: string;
}

/** The pod lifecycle of every simulated kubelet. */
export class PodRunner {
  private readonly machines = new Map<string, SimulatedMachine>();
  private readonly started = new Map<string | undefined, Started>();
  private readonly queue = new WorkQueue(console.error, (key) => this.sync(key));

  constructor(
    private readonly api: Api,
    private readonly view: Informer<Pod>,
    private readonly shell: Shell,
    private readonly canPull: (image: string) => boolean,
  ) {
    view.onChange((pod, { deleted }) => {
      if (!deleted) return this.queue.add(keyOf(pod));
      this.kill(pod);
      this.started.delete(pod.metadata.uid);
    });
  }

  onKubelet(machine: SimulatedMachine): void {
    this.machines.set(machine.spec.name, machine);
    for (const pod of this.view.all().filter(({ spec }) => spec.nodeName === machine.spec.name)) {
      if (machine.kubelet) this.queue.add(keyOf(pod));
      else this.kill(pod);
    }
  }

  /** Undefined while the pod's kubelet is down. */
  machineOf(pod: Pod): SimulatedMachine | undefined {
    const machine = this.machines.get(pod.spec.nodeName ?? '');
    return machine?.kubelet && machine;
  }

  commandOf(pod: Pod, container: string): Command | undefined {
    return this.started.get(pod.metadata.uid)?.commands.get(container);
  }

  private kill(pod: Pod): void {
    for (const command of this.started.get(pod.metadata.uid)?.commands.values() ?? []) command.kill();
  }

  private start(pod: Pod, machine: SimulatedMachine): Started {
    const started: Started = { nodeName: machine.spec.name, commands: new Map(), pinned: [] };
    this.started.set(pod.metadata.uid, started);
    for (const container of pod.spec.containers) {
      const taken = [...this.started.values()].flatMap((other) =>
        other.nodeName === started.nodeName ? other.pinned.flat() : [],
      );
      const wanted = pod.status.qosClass === 'Guaranteed' ? parseQuantity(container.resources?.limits?.cpu) : 0;
      const free = machine.kubelet?.exclusiveCpus.filter((cpu) => !taken.includes(cpu)) ?? [];
      const own = Number.isInteger(wanted) ? free.slice(0, wanted) : [];
      started.pinned.push(own);
      if (pod.spec.restartPolicy !== 'Never' || !container.command) continue;
      const cpus = own.length > 0 ? own : onlineCpus.filter((cpu) => !taken.includes(cpu));
      const command = this.shell.run(pod, container, machine.disk, cpus);
      started.commands.set(container.name, command);
      void command.ended.then(() => {
        own.length = 0;
        this.queue.add(keyOf(pod));
      });
    }
    return started;
  }

  private async sync(key: string): Promise<void> {
    const pod = this.view.get(key);
    const machine = pod && this.machineOf(pod);
    if (!pod || !machine) return;
    if (pod.metadata.deletionTimestamp) {
      this.kill(pod);
      return this.api.delete(pod, { gracePeriodSeconds: 0 });
    }
    if (pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed') return;
    const report = async (states: ContainerState[]): Promise<void> => {
      // Others write conditions too, such as those of readiness gates.
      const patchFor = (latest: Pod): object | undefined =>
        latest.metadata.uid === pod.metadata.uid
          ? { status: podStatus(latest, states, machine.spec.address) }
          : undefined;
      await this.api.update(pod, patchFor, 'status').catch(ignoring(404));
    };

    if (!pod.spec.containers.every(({ image }) => this.canPull(image))) {
      if (pod.status.startTime) return;
      const waiting = (reason: string, text: string): ContainerState[] =>
        pod.spec.containers.map(({ image }) => ({ waiting: { reason, message: `${text} "${image}"` } }));
      await report(waiting('ErrImagePull', 'manifest unknown: cannot pull image'));
      return report(waiting('ImagePullBackOff', 'Back-off pulling image'));
    }

    const started = this.started.get(pod.metadata.uid) ?? this.start(pod, machine);
    const stateOf = ({ name }: Container): ContainerState =>
      started.commands.get(name)?.state ?? { running: { startedAt: pod.status.startTime ?? timestamp() } };
    const states = pod.spec.containers.map(stateOf);
    const summary = states.flatMap((state) => Object.keys(state)).join();
    // The controller manager marks pods unready while their node is down.
    if (summary === started.reported && isReady(pod) === shouldBeReady(pod, states)) return;
    await report(states);
    started.reported = summary;
  }
}
