import { randomUUID } from 'node:crypto';
import { done, Inconclusive, note, ownNamespace, pending, pods, waitFor, type Cluster, type Pod } from 'reverify';
import { formatDuration, ocWithoutGate, recordCommand, withDetails } from 'reverify/domain';
import { debugImage, noDebugImage } from './images.ts';
import { startingState } from './pod-state.ts';

export interface CommandResult {
  exitCode: number;
  /** Standard output and error, merged: oc reads both from the pod's log. */
  output: string;
}

/** The API let oc down. The command may or may not have run. */
export class LostAnswer extends Inconclusive {}

/** How oc words a dropped connection, a 429 and a 5xx. */
const apiTrouble =
  /Unable to connect|connection (refused|reset)|was refused|\bEOF\b|http2:|timeout|\((TooManyRequests|InternalError|ServiceUnavailable)\)|Error from server: /i;
const ocChatter = /^(Starting pod|To use host binaries|Removing debug pod|Warning: would violate|[EW]\d{4} |$)/;

/**
 * One `oc debug node`. Its requests have no time-out, so with `patienceMs` it is stopped after that long
 * without a pod that it could be waiting for.
 */
export async function debugOnce(
  cluster: Cluster,
  { node, script, patienceMs }: { node: string; script: string; patienceMs?: number },
): Promise<CommandResult> {
  const namespace = await ownNamespace(cluster, 'privileged');
  const marker = randomUUID().slice(0, 8);
  const image = await debugImage(cluster);
  if (!image) note(noDebugImage);
  const args = debugArguments(node, namespace, script, marker, image);

  using debugPods = await cluster.view(pods, { namespace, fields: `spec.nodeName=${node}` });
  const ownPod = (): Pod | undefined =>
    debugPods.items.find(({ spec }) => spec?.containers[0]?.command?.some((word) => word.includes(marker)));
  recordCommand('ran', cluster.commands.line(args));

  const giveUp = new AbortController();
  const isAtWork = (): boolean => ['Pending', 'Running'].includes(ownPod()?.status?.phase ?? '');
  const watchdog = patienceMs ? setInterval(() => isAtWork() || giveUp.abort(), patienceMs) : undefined;
  debugPods.onChange(() => watchdog?.refresh());
  let ended = false;
  const running = ocWithoutGate(cluster, args, giveUp.signal).finally(() => (ended = true));
  try {
    await waitFor({
      who: `the command on ${node}`,
      to: 'finish',
      deadline: 'nodeCommand',
      blame: 'cluster',
      over: [debugPods],
      alsoOn: running,
      until: () => (ended ? done() : pending(startingState(ownPod(), 'images.debug'))),
    });
    const result = await running;
    const answer = unframe(result.stdout, marker);
    if (answer) return answer;
    if (patienceMs && giveUp.signal.aborted)
      throw new LostAnswer(`oc debug node/${node} had no answer from the API for ${formatDuration(patienceMs)}.`);
    throw failureOf(result, node);
  } finally {
    clearInterval(watchdog);
    giveUp.abort();
  }
}

function debugArguments(node: string, namespace: string, script: string, marker: string, image?: string): string[] {
  // oc loses the exit code, and reports success even when the pod vanished, so the command frames its own answer.
  const framing = `echo begin-${marker}; chroot /host sh -c "$1"; printf '\\nend-${marker} %s\\n' $?`;
  // The kubelet would expand $(NAME) and $$ in a pod's command.
  const literalScript = script.replace(/\$(?=[$(])/g, '$$$$');
  const flags = [`--to-namespace=${namespace}`, ...(image ? [`--image=${image}`] : [])];
  return ['debug', `node/${node}`, ...flags, '--', 'sh', '-c', framing, 'sh', literalScript];
}

function unframe(stdout: string, marker: string): CommandResult | undefined {
  const [, output, code] = new RegExp(`begin-${marker}\\n([^]*)\\nend-${marker} (\\d+)\\n`).exec(stdout) ?? [];
  return output === undefined ? undefined : { exitCode: Number(code), output };
}

function failureOf(
  { stdout, stderr, exitCode }: Awaited<ReturnType<typeof ocWithoutGate>>,
  node: string,
): Inconclusive {
  const linesOf = (text: string): string[] => text.split('\n').filter((line) => !ocChatter.test(line));
  const complaints = linesOf(stderr).slice(-10);
  return new (complaints.some((line) => apiTrouble.test(line)) ? LostAnswer : Inconclusive)(
    withDetails(`oc debug node/${node} ended with exit code ${exitCode} before the command's answer was complete.`, [
      ...linesOf(stdout).slice(-5),
      ...complaints,
    ]),
  );
}
