import { pods } from '../../api/kinds.ts';
import { canPull } from '../../cluster/images.ts';
import type { ModelLogs } from '../../cluster/operator-pods.ts';
import type { ApiServer } from '../../control-plane/index.ts';
import type { Setup } from '../../extension.ts';
import type { Host } from '../../lifecycle/host.ts';
import { stateDir } from '../../lifecycle/lab-dir.ts';
import type { MachineMaker } from '../machine.ts';
import { serveLogs } from './log-server.ts';
import { PodRunner } from './pod-runner.ts';
import { Shell } from './shell.ts';
import { SimulatedMachine, type Surroundings } from './simulated-machine.ts';

/** Starts what all simulated nodes share. It leaves the pods of other nodes alone. */
export async function simulatedMachines(
  setup: Setup,
  { api, serving }: ApiServer,
  rebootMs: number,
  logs: ModelLogs,
  host: Host,
): Promise<MachineMaker> {
  const { dir, faults } = setup;
  const view = await api.watch(pods);
  const shell = new Shell(stateDir(dir, 'containers'), host.children);
  const runner = new PodRunner(api, view, shell, (image) => canPull(image, faults));
  const kubeletPort = await serveLogs(serving, view, runner, logs);
  const around: Surroundings = {
    api,
    release: setup,
    rebootMs,
    kubeletPort,
    onKubelet: (machine) => runner.onKubelet(machine),
  };
  return (spec, registration) => new SimulatedMachine(spec, stateDir(dir, 'nodes', spec.name), registration, around);
}
