import { setTimeout as delay } from 'node:timers/promises';
import { claim, Inconclusive, nodes, note, pods, toCreate, toDo, toRead, type Cluster, type Need } from 'reverify';
import {
  backoffMs,
  currentScope,
  limitOf,
  ocWithoutGate,
  toUseNamespaces,
  denialOfCreation,
  ignoring,
  MissingPermissions,
  passCommand,
  securityContextConstraints,
} from 'reverify/domain';
import { keepNode } from './claims.ts';
import { debugOnce, LostAnswer, type CommandResult } from './debug-pod.ts';
import { debugImage, noDebugImage } from './images.ts';

export interface CommandOptions {
  /** The script only reads. It then needs no consent, and is run again when API trouble loses its answer. */
  repeatable?: boolean;
}

/** An outage does not use these up: each try first waits for the API. */
const mostTries = 10;

/** Needed by a check that runs commands on nodes. */
export function nodeAccess(): Need<void> {
  return {
    async meet({ cluster, settings, explains }) {
      await cluster.requirePermissions(
        toRead(nodes),
        toUseNamespaces,
        toCreate(pods),
        toDo(['get'], pods, { subresource: 'log' }),
      );
      await requirePrivilegedPods(cluster);
      await requireWorkingOc(cluster, settings.oc);
      if (!(await debugImage(cluster))) explains?.(noDebugImage);
    },
  };
}

/** Admission itself is asked, since a right to an SCC can come in several ways. Every OpenShift 4 has this namespace, under SCCs. */
async function requirePrivilegedPods(cluster: Cluster): Promise<void> {
  if (!(await cluster.serves(securityContextConstraints))) return;
  const denial = await denialOfCreation(cluster, pods, {
    metadata: { namespace: 'openshift-config', name: `reverify-dry-run-${cluster.runId}` },
    spec: {
      hostNetwork: true,
      hostPID: true,
      volumes: [{ name: 'host', hostPath: { path: '/' } }],
      containers: [{ name: 'debug', image: 'debug', securityContext: { privileged: true, runAsUser: 0 } }],
    },
  }).catch(ignoring(404));
  if (denial?.message.includes('security context constraint'))
    throw new MissingPermissions(['use securitycontextconstraints.security.openshift.io privileged']);
}

/** It asks no server, so the request deadline is not its measure: oc is large, and slow to start on a busy machine. */
async function requireWorkingOc(cluster: Cluster, program: string): Promise<void> {
  const limit = limitOf('command');
  const overdue = AbortSignal.timeout(limit.ms);
  const { exitCode, stderr } = await ocWithoutGate(cluster, ['version', '--client'], overdue);
  if (exitCode === 0) return;
  if (overdue.aborted) throw new Inconclusive(`${program} version --client did not finish within ${limit.text}.`);
  throw new Inconclusive(`${program} does not work: ${stderr.trim() || 'it gave no answer.'}`);
}

/** Runs a shell script in the node's own root file system, with `oc debug node`. */
export async function runOnNode(
  cluster: Cluster,
  node: string,
  script: string,
  { repeatable }: CommandOptions = {},
): Promise<CommandResult> {
  claim(keepNode(node));
  if (!repeatable) {
    await passCommand(cluster, nodes, { name: node });
    return debugOnce(cluster, { node, script });
  }
  const { settings, signal } = currentScope();
  for (let tries = 1; ; tries++) {
    // Each try is more patient, so that an oc that is merely slow gets through.
    const patienceMs = Math.min((1 + tries) * settings.deadlines.request, settings.deadlines.nodeCommand);
    try {
      return await debugOnce(cluster, { node, script, patienceMs });
    } catch (error) {
      if (!(error instanceof LostAnswer) || tries === mostTries) throw error;
      note(`Running oc debug on ${node} again, after API trouble: ${error.message.split('\n').at(-1)?.trim()}`);
      await delay(backoffMs(tries - 1), undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
