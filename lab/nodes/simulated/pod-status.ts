import { createHash } from 'node:crypto';
import { dated, timestamp, type Pod } from '../../api/kinds.ts';

export type ContainerState =
  | { waiting: { reason: string; message?: string } }
  | { running: { startedAt: string } }
  | { terminated: { exitCode: number; reason: string; startedAt: string; finishedAt: string } };

function phaseOf(states: ContainerState[]): string {
  if (states.some((state) => 'waiting' in state)) return 'Pending';
  if (states.some((state) => 'running' in state)) return 'Running';
  return states.every((state) => 'terminated' in state && state.terminated.exitCode === 0) ? 'Succeeded' : 'Failed';
}

/** Its containers run, and someone has set the condition of each of its readiness gates. */
export function shouldBeReady({ spec, status }: Pod, states: ContainerState[]): boolean {
  const isOpen = ({ conditionType }: { conditionType: string }): boolean =>
    status.conditions?.find(({ type }) => type === conditionType)?.status === 'True';
  return states.every((state) => 'running' in state) && (spec.readinessGates ?? []).every(isOpen);
}

/** The status that a kubelet reports, given a state for each of the pod's containers. */
export function podStatus(pod: Pod, states: ContainerState[], hostIP: string): object {
  const ContainersReady = states.every((state) => 'running' in state);
  const earlier = pod.status.conditions ?? [];
  const own = dated(
    Object.entries({ Initialized: true, Ready: shouldBeReady(pod, states), ContainersReady, PodScheduled: true }).map(
      ([type, holds]) => ({ type, status: holds ? 'True' : 'False' }),
    ),
    earlier,
  );
  const id = createHash('sha256').update(`${pod.metadata.uid}`).digest();
  return {
    phase: phaseOf(states),
    hostIP,
    podIP: `10.128.${id[0]}.${id[1]}`,
    startTime: pod.status.startTime ?? timestamp(),
    conditions: [...earlier.filter(({ type }) => !own.some((condition) => condition.type === type)), ...own],
    containerStatuses: pod.spec.containers.map(({ name, image }, at) => {
      const state = states[at] ?? {};
      const running = 'running' in state;
      return { name, image, imageID: image, state, ready: running, started: running, restartCount: 0 };
    }),
  };
}
