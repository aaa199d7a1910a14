import {
  calm,
  claim,
  Inconclusive,
  nodes as nodeKind,
  NotApplicable,
  note,
  toCreate,
  toRead,
  type Cluster,
  type Need,
  type Premise,
} from 'reverify';
import { events, isControlPlane, nameOf, requireNoUpgrade } from 'reverify/domain';
import { loadBalancers, services } from 'reverify/load-balancer';
import { isReady, isWindows, ranked, unfitnessForPods, type Workloads } from 'reverify/node';
import { plannedWorkOn } from './disturbances.ts';
import { internalAnnotation, isInScaleSet } from './kinds.ts';
import { LoadBalancer, requireLoadBalancersAdmitted, type Backends } from './load-balancer.ts';
import { NodeWatch } from './node-watch.ts';
import { serviceController } from './service-controller.ts';

/** Every eligible node joins the backend pool, with or without a pod. */
const mostBackends = 3;

/** Ready workers that are instances of Azure scale sets. Reads nothing that 3.11 lacks. */
export function scaleSetNodes(): Need<ScaleSets> {
  return {
    async meet({ cluster, costs }) {
      const instances = (await cluster.list(nodeKind)).filter(isInScaleSet);
      const workers = instances.filter((node) => !isControlPlane(node) && !isWindows(node));
      if (workers.length === 0) throw new NotApplicable(whyNone(cluster));
      await cluster.requirePermissions(toRead(nodeKind), toCreate(services), toRead(events));
      claim(calm, loadBalancers);
      const controllerIsUp = cluster.reliesOn(serviceController(cluster));
      await requireNoUpgrade(cluster);

      // Someone may be about to reboot the others.
      const watched = instances.filter((node) => !plannedWorkOn(node));
      const sick = watched.find((node) => !isReady(node));
      if (sick) throw new Inconclusive(`The scale-set node ${sick.metadata.name} is not Ready.`);
      const fit = workers.filter((node) => watched.includes(node) && !unfitnessForPods(node));
      const hosts = ranked(fit).map(({ node }) => node);
      if (hosts.length === 0) throw new Inconclusive('No scale-set worker is schedulable.');

      await requireLoadBalancersAdmitted(cluster);

      costs({ disturbs: ['creates and deletes an internal Azure load balancer'] });
      const [watchedNames = [], hostNames = []] = [watched, hosts].map((some) =>
        some.map(({ metadata }) => metadata.name),
      );
      return new ScaleSets(cluster, watchedNames, hostNames.slice(0, mostBackends), controllerIsUp);
    },
  };
}

function whyNone({ identity: { platform } }: Cluster): string {
  return platform === 'Azure'
    ? 'No Linux worker is an instance of a scale set, by its providerID. OpenShift 4 normally uses single virtual machines.'
    : `This cluster is on ${platform}, not on Azure scale sets.`;
}

export class ScaleSets {
  constructor(
    private readonly cluster: Cluster,
    private readonly watched: string[],
    private readonly hosts: string[],
    private readonly controllerIsUp: Premise,
  ) {}

  async startBackends(pods: Workloads): Promise<Backends> {
    const labels = { 'reverify.io/backend': this.cluster.runId };
    await Promise.all(this.hosts.map((node, index) => pods.start({ name: `backend-${index}`, node, labels })));
    return { namespace: await pods.namespace(), labels };
  }

  watchNodes(): Promise<NodeWatch> {
    return NodeWatch.start(this.cluster, this.watched, [this.controllerIsUp]);
  }

  /** Internal, since workers are in the public load balancer's pool already and nothing must face the internet. */
  async createLoadBalancer(backends: Backends, nodes: NodeWatch): Promise<LoadBalancer> {
    const other = (await this.cluster.list(services)).find(
      ({ metadata, spec }) => spec?.type === 'LoadBalancer' && metadata.annotations?.[internalAnnotation] === 'true',
    );
    if (other) {
      note(
        `Service ${nameOf(other.metadata)} keeps the nodes in the internal backend pool, so this run exercises a sync, but neither joining the pool nor leaving it.`,
      );
    }
    return LoadBalancer.create(this.cluster, backends, nodes);
  }
}
