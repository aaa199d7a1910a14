import { randomUUID } from 'node:crypto';
import type { Cluster } from '../cluster/cluster.ts';
import { runOc, type OcResult } from '../cluster/connection/oc.ts';
import { nodes, pods } from '../cluster/kinds.ts';
import { ownNamespace, toUseNamespaces } from '../cluster/namespaces.ts';
import { done, pending, waitFor } from '../cluster/observe/wait.ts';
import { toCreate, toDo, toRead } from '../cluster/permissions.ts';
import { recordCommand } from '../scenario/findings.ts';
import type { Need } from '../scenario/need.ts';
import { Inconclusive, withDetails } from '../scenario/outcomes.ts';
import { here } from '../scenario/scope.ts';
import { startingState } from './pod-state.ts';

export interface CommandResult {
  exitCode: number;
  /** Standard output and error, merged: oc reads both from the pod's log. */
  output: string;
}

/** Needed by a check that runs commands on nodes. */
export function nodeAccess(): Need<void> {
  return {
    async meet({ cluster, settings }) {
      await cluster.requirePermissions(
        toRead(nodes),
        toUseNamespaces,
        toCreate(pods),
        toDo(['get'], pods, { subresource: 'log' }),
      );
      const { exitCode, stderr } = await runOc(
        cluster.api.connection,
        ['version', '--client'],
        AbortSignal.timeout(settings.deadlines.request),
      );
      if (exitCode !== 0) throw new Inconclusive(`${settings.oc} does not work: ${stderr.trim()}`);
    },
  };
}

/** Runs a shell script in the node's own root file system, with `oc debug node`. */
export async function runOnNode(cluster: Cluster, node: string, script: string): Promise<CommandResult> {
  const { debug: image } = here().scope.settings.images;
  const namespace = await ownNamespace(cluster, 'privileged');
  // oc loses the exit code, and reports success even when the pod vanished, so the command frames its own answer.
  const marker = randomUUID().slice(0, 8);
  const framing = `echo begin-${marker}; chroot /host sh -c "$1"; printf '\\nend-${marker} %s\\n' $?`;
  // The kubelet would expand $(NAME) and $$ in a pod's command.
  const literalScript = script.replace(/\$(?=[$(])/g, '$$$$');
  const args = [
    'debug',
    `node/${node}`,
    `--to-namespace=${namespace}`,
    ...(image ? [`--image=${image}`] : []),
    '--',
    'sh',
    '-c',
    framing,
    'sh',
    literalScript,
  ];

  using debugPods = await cluster.view(pods, { namespace, fields: `spec.nodeName=${node}` });
  await cluster.ledger.update();
  recordCommand('ran', cluster.commands.line(args));
  const giveUp = new AbortController();
  let ended = false;
  const running = runOc(cluster.api.connection, args, giveUp.signal).finally(() => (ended = true));
  try {
    await waitFor({
      who: `the command on ${node}`,
      to: 'finish',
      deadline: 'nodeCommand',
      blame: 'cluster',
      over: [debugPods],
      alsoOn: running,
      until: () => (ended ? done() : pending(startingState(debugPods.items.at(-1), 'images.debug'))),
    });
  } finally {
    giveUp.abort();
  }
  return unframe(await running, marker, node);
}

function unframe({ stdout, stderr, exitCode }: OcResult, marker: string, node: string): CommandResult {
  const [, output, code] = new RegExp(`begin-${marker}\\n([^]*)\\nend-${marker} (\\d+)\\n`).exec(stdout) ?? [];
  if (output !== undefined) return { exitCode: Number(code), output };
  const banner = /^(Starting pod|To use host binaries|Removing debug pod|$)/;
  const said = [...stdout.split('\n').slice(-5), ...stderr.split('\n')].filter((line) => !banner.test(line)).slice(-15);
  throw new Inconclusive(
    withDetails(
      `oc debug node/${node} ended with exit code ${exitCode} before the command's answer was complete.`,
      said,
    ),
  );
}
