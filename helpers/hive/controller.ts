import { defineKind, Inconclusive, premise, type Cluster, type KubeObject } from 'reverify';
import { ignoring, nameOf } from 'reverify/domain';

interface Workload extends KubeObject {
  spec?: { replicas?: number };
  status?: { readyReplicas?: number; availableReplicas?: number };
}

const statefulSets = defineKind<Workload>('apps/v1', 'StatefulSet');
const deployments = defineKind<Workload>('apps/v1', 'Deployment');
const namespace = 'hive';

/**
 * Pools have had a StatefulSet of their own since July 2024. Undefined where we may not look, or Hive is installed
 * elsewhere.
 */
async function poolController(hub: Cluster): Promise<Workload | undefined> {
  return (
    (await hub.find(statefulSets, { namespace, name: 'hive-machinepool' }).catch(ignoring(403, 404))) ??
    (await hub.find(deployments, { namespace, name: 'hive-controllers' }).catch(ignoring(403, 404)))
  );
}

const replicasOf = (controller: Workload | undefined): number => controller?.spec?.replicas ?? 1;

/** One that is scaled to nothing may be running on a developer's machine. */
function whyDown(controller: Workload | undefined): string | undefined {
  if (!controller) return undefined;
  const { readyReplicas = 0, availableReplicas = 0 } = controller.status ?? {};
  const [ready, wanted] = [Math.max(readyReplicas, availableReplicas), replicasOf(controller)];
  // Each pod of the StatefulSet has its own share of the pools.
  if (ready >= (controller.kind === statefulSets.kind ? wanted : Math.min(wanted, 1))) return undefined;
  return `Hive is down: ${controller.kind} ${nameOf(controller.metadata)} has ${ready} of ${wanted} pods ready.`;
}

/** A Hive that is down leaves every condition looking healthy. Returns what else is worth saying about it. */
export async function requireHiveRunning(hub: Cluster): Promise<string[]> {
  const controller = await poolController(hub);
  const down = whyDown(controller);
  if (down) throw new Inconclusive(down);
  return controller && replicasOf(controller) === 0
    ? [`${controller.kind} ${nameOf(controller.metadata)} is scaled to 0, so Hive is taken to run elsewhere.`]
    : [];
}

/** Its staying up is a premise from here on, and its log lines that mention `about` are evidence. */
export async function reliesOnHive(hub: Cluster, about: string): Promise<void> {
  const atFirst = await poolController(hub);
  hub.reliesOn({ namespace, labels: 'control-plane=machinepool', about });
  if (atFirst?.kind !== statefulSets.kind)
    hub.reliesOn({ namespace, labels: 'control-plane=controller-manager', about });
  const down = whyDown(atFirst);
  if (down) throw new Inconclusive(down);
  premise("Hive's pool controller is running", async () => {
    const controller = await poolController(hub);
    const wasStopped = controller && replicasOf(controller) === 0 && replicasOf(atFirst) > 0;
    return wasStopped ? `Someone scaled ${controller.kind} ${nameOf(controller.metadata)} to 0.` : whyDown(controller);
  });
}
