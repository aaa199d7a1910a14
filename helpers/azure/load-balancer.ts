import {
  attach,
  done,
  expectThat,
  fieldPremise,
  Inconclusive,
  NotApplicable,
  pending,
  waitFor,
  type Cluster,
  type Draft,
  type Name,
  type Path,
  type Premise,
  type View,
} from 'reverify';
import { nameOf, requireCreateAdmitted, type Event } from 'reverify/domain';
import {
  blamesEnvironment,
  isTakenUp,
  latestWarning,
  oldestFirst,
  services,
  viewServiceEvents,
  waitForRemoval,
} from 'reverify/load-balancer';
import { internalAnnotation } from './kinds.ts';
import type { NodeWatch } from './node-watch.ts';

export interface Backends {
  namespace: string;
  labels: Record<string, string>;
}

function serviceDraft(name: Name, selector: Record<string, string>, type = 'LoadBalancer'): Draft {
  return {
    metadata: { ...name, annotations: { [internalAnnotation]: 'true' } },
    spec: { type, selector, ports: [{ port: 80, targetPort: 8080 }] },
  };
}

/** The check's namespace does not exist yet, so this asks in `default`, and heeds only a refusal that is about the type. */
export async function requireLoadBalancersAdmitted(cluster: Cluster): Promise<void> {
  const name = { namespace: 'default', name: `reverify-${cluster.runId}` };
  const ask = (type?: string): Promise<void> =>
    requireCreateAdmitted(cluster, services, serviceDraft(name, { app: name.name }, type));
  await ask().catch(async (refusal: unknown) => {
    if (
      !(refusal instanceof NotApplicable) ||
      (await ask('ClusterIP').then(
        () => true,
        () => false,
      ))
    )
      throw refusal;
  });
}

/** An internal LoadBalancer Service of this run. */
export class LoadBalancer {
  private constructor(
    private readonly cluster: Cluster,
    private readonly name: Name,
    private readonly events: View<Event>,
    private readonly nodes: NodeWatch,
    private readonly premises: Premise[],
  ) {}

  static async create(cluster: Cluster, { namespace, labels }: Backends, nodes: NodeWatch): Promise<LoadBalancer> {
    const name = { namespace, name: cluster.uniqueName('internal') };
    const events = await viewServiceEvents(cluster, name);
    const draft = serviceDraft(name, labels);
    await requireCreateAdmitted(cluster, services, draft);
    await cluster.change.create(services, draft);
    const asSent: [Path, unknown][] = [
      [['spec', 'type'], 'LoadBalancer'],
      // With a class, the cloud's controller leaves the Service to another.
      [['spec', 'loadBalancerClass'], null],
      [['metadata', 'annotations', internalAnnotation], 'true'],
    ];
    const premises = asSent.map(([path, value]) => nodes.excusedBy(fieldPremise(cluster, services, name, path, value)));
    return new LoadBalancer(cluster, name, events, nodes, premises);
  }

  /** Errors are retried with a back-off of up to five minutes, so only the deadline gives a verdict. */
  async addressed(): Promise<void> {
    const { events, name } = this;
    using service = await this.cluster.view(services, name);
    const waiting = waitFor({
      who: `Service ${nameOf(name)}`,
      to: 'get an address',
      deadline: 'loadBalancer',
      blame: () => (isTakenUp(events.items) && !blamesEnvironment(latestWarning(events.items)) ? 'product' : 'cluster'),
      over: [service, events],
      until: () => {
        const seen = service.get(name);
        if (!seen || seen.metadata.deletionTimestamp)
          throw new Inconclusive(`Service ${nameOf(name)} was deleted by someone else.`);
        const [ingress] = seen.status?.loadBalancer?.ingress ?? [];
        const address = ingress?.ip ?? ingress?.hostname;
        if (address) return done(address);
        const doing = isTakenUp(events.items) ? 'its load balancer is being made' : 'no controller has taken it up';
        return pending(latestWarning(events.items) ?? doing);
      },
    });
    const address = await this.nodes.through(waiting);
    expectThat(`address of Service ${name.name}`, { expected: 'any', actual: address, holds: address !== '' });
  }

  /** Returns once Azure has removed the load balancer too. */
  async delete(): Promise<void> {
    this.premises.forEach((held) => held.release());
    await this.cluster.change.delete(services, this.name);
    await this.nodes.through(waitForRemoval(this.cluster, this.name));
    await this.events.sync();
    const lines = oldestFirst(this.events.items).map(({ type, reason, message }) => `${type} ${reason}: ${message}`);
    if (lines.length > 0) attach('Events of the Service', lines.join('\n'), { excerpt: lines.slice(-8).join('\n') });
  }
}
