import {
  calm,
  done,
  Inconclusive,
  isTrue,
  ownNamespace,
  pending,
  pods,
  toCreate,
  toDo,
  wholeCluster,
  type Cluster,
  type Need,
  type Pod,
} from 'reverify';
import { currentScope, ignoring, isOlderThan, nameOf, pathOf, toUseNamespaces } from 'reverify/domain';
import { affinityTo, keepNode, nodesWithoutOthersWork, rivalryFor } from './claims.ts';
import { ranked, unfitnessForPods } from './fitness.ts';
import { clusterImage, toFindImage } from './images.ts';
import { hasEnded, isWindows } from './node-state.ts';
import { startingState } from './pod-state.ts';

export interface PodPlan {
  name: string;
  node: string;
  labels?: Record<string, string>;
  /** By default the pod idles, and leaves at once when told to. */
  command?: string[];
  /** Requests and limits alike, which makes the pod Guaranteed. */
  resources?: { cpu: string; memory: string };
}

/** Needed by a check that runs pods of its own. */
export function workloads(): Need<Workloads> {
  return {
    async meet({ cluster, settings }) {
      await cluster.requirePermissions(
        toUseNamespaces,
        toCreate(pods),
        toDo(['get'], pods, { subresource: 'log' }),
        toFindImage,
      );
      const image = settings.images.workload ?? (await clusterImage(cluster));
      if (!image) {
        throw new Inconclusive(
          'The image stream openshift/tools has no image. Name one that has sh in the setting images.workload.',
        );
      }
      return new Workloads(cluster, image, await hostsBesideDrains(cluster));
    },
  };
}

const mostHosts = 10;

/** Where other checks of the run will disturb nodes: some that they will leave alone. */
async function hostsBesideDrains(cluster: Cluster): Promise<string[]> {
  const { hold } = currentScope();
  if (!hold || hold.has(wholeCluster) || hold.has(calm) || !(hold.isContested(calm) || hold.isWanted(calm))) return [];
  const all = (await nodesWithoutOthersWork(cluster).catch(ignoring(403))) ?? [];
  const open = all.filter((node) => !isWindows(node) && !node.spec?.taints?.length && !unfitnessForPods(node));
  return ranked(open)
    .map(({ node }) => node.metadata.name)
    .filter((name) => rivalryFor(keepNode(name)) <= 0)
    .slice(0, mostHosts);
}

/** Unprivileged pods in the check's own namespace. */
export class Workloads {
  constructor(
    private readonly cluster: Cluster,
    /** An image with `sh` that the nodes can pull, also on a disconnected cluster. */
    readonly image: string,
    private readonly hosts: string[] = [],
  ) {}

  namespace(): Promise<string> {
    return ownNamespace(this.cluster, 'restricted');
  }

  /**
   * A Pod without a namespace that the restricted SCC and Pod Security admit. Its `spec` also serves in a pod template.
   * With a `command` it runs once, as a Job's pod must; without one it is restarted, as a Deployment's must be.
   * Without a `node`, an affinity keeps it off those that other checks will drain.
   */
  manifest({
    name,
    node,
    labels,
    command,
    resources,
  }: Omit<PodPlan, 'node'> & { node?: string }): Pod & Required<Pick<Pod, 'spec'>> {
    // Pod Security demands these from 4.11. Before that, the SCCs refuse a seccomp profile and may leave the user as root.
    const hasSeccomp = !isOlderThan(this.cluster.identity, '4.11');
    const confinement = hasSeccomp ? { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } } : {};
    const container = {
      name: 'main',
      image: this.image,
      imagePullPolicy: 'IfNotPresent',
      command: command ?? ['sh', '-c', 'trap "exit 0" TERM; sleep 86400 & wait'],
      ...(resources && { resources: { requests: { ...resources }, limits: { ...resources } } }),
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, ...confinement },
    };
    return {
      apiVersion: pods.apiVersion,
      kind: pods.kind,
      // For an administrator, someone's SCC with a priority could take the pod and give it no user.
      metadata: {
        name,
        ...(labels && { labels }),
        ...(hasSeccomp && { annotations: { 'openshift.io/required-scc': 'restricted-v2' } }),
      },
      spec: {
        ...(node ? { nodeName: node } : this.hosts.length > 0 && { affinity: affinityTo(this.hosts) }),
        restartPolicy: command ? 'Never' : 'Always',
        terminationGracePeriodSeconds: 5,
        automountServiceAccountToken: false,
        containers: [container],
      },
    };
  }

  /** Returns the pod once it is Ready. */
  async start(plan: PodPlan): Promise<Pod> {
    const pod = await this.launch(plan, 'become Ready', (seen) => isTrue(seen, 'Ready') || hasEnded(seen));
    if (hasEnded(pod)) throw endedBadly(pod);
    return pod;
  }

  /** Returns the pod's output once it has succeeded, or else the reason for which the kubelet did not admit it. */
  async runToEnd(plan: PodPlan): Promise<{ output: string } | { refusal: string }> {
    const pod = await this.launch(plan, 'run to its end', hasEnded);
    const { phase, reason = '' } = pod.status ?? {};
    if (/^OutOf|SMTAlignmentError|TopologyAffinityError/.test(reason)) return { refusal: reason };
    if (phase !== 'Succeeded') throw endedBadly(pod);
    return { output: await this.cluster.read(`${pathOf(pods, pod.metadata)}/log`) };
  }

  private async launch(plan: PodPlan, to: string, arrived: (pod: Pod) => boolean): Promise<Pod> {
    const { name, node } = plan;
    const pod = this.manifest(plan);
    const { metadata } = await this.cluster.change.create(pods, {
      ...pod,
      metadata: { ...pod.metadata, namespace: await this.namespace() },
    });
    return this.cluster.waitForObject(pods, metadata, {
      who: `pod ${name} on ${node}`,
      to,
      deadline: 'podStart',
      blame: 'cluster',
      until: (pod) => {
        if (!pod) throw new Inconclusive(`Pod ${nameOf(metadata)} was deleted by someone else.`);
        return arrived(pod) ? done(pod) : pending(startingState(pod, 'images.workload'));
      },
    });
  }
}

function endedBadly({ metadata, spec, status }: Pod): Inconclusive {
  const cause = status?.message ?? `exit code ${status?.containerStatuses?.[0]?.state?.terminated?.exitCode}`;
  return new Inconclusive(`Pod ${nameOf(metadata)} on ${spec?.nodeName} ended as ${status?.phase}: ${cause}`);
}
