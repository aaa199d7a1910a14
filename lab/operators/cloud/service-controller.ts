import { randomUUID } from 'node:crypto';
import { ignoring } from '../../api/client.ts';
import { keyOf, timestamp, type ApiObject, type Kind } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { ScaleSet } from './scale-set.ts';

interface Service extends ApiObject {
  spec: { type?: string };
  status?: { loadBalancer?: { ingress?: object[] } };
}

const services: Kind<Service> = { apiVersion: 'v1', kind: 'Service' };
const finalizer = 'service.kubernetes.io/load-balancer-cleanup';
const internal = 'service.beta.kubernetes.io/azure-load-balancer-internal';

/** Gives LoadBalancer Services an address. No traffic flows. */
export async function startServiceController(context: Context): Promise<void> {
  const { api, log } = context;
  const view = await api.watch(services);
  const scaleSet = new ScaleSet(context);
  let issued = 0;

  async function tell(service: Service, verb: string): Promise<void> {
    const { name, namespace, uid } = service.metadata;
    const message = `${verb} load balancer`;
    log(`${message} for service ${keyOf(service)}`);
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: `${name}.${String(Date.now())}${randomUUID().slice(0, 4)}`, namespace },
      involvedObject: { ...services, name, namespace, uid },
      ...{ type: 'Normal', reason: `${verb}LoadBalancer`, message, source: { component: 'service-controller' } },
      ...{ count: 1, firstTimestamp: timestamp(), lastTimestamp: timestamp() },
    };
    // A namespace that is going takes no events.
    await api.create(event).catch(ignoring(403, 404));
  }

  const hold = (service: Service, held: boolean): Promise<Service> =>
    api.update(service, ({ metadata: { finalizers = [] } }) => ({
      metadata: { finalizers: [...finalizers.filter((other) => other !== finalizer), ...(held ? [finalizer] : [])] },
    }));

  const queue = new WorkQueue(log, async (key) => {
    const service = view.get(key);
    if (!service) return;
    const { deletionTimestamp, finalizers = [], annotations } = service.metadata;
    if (deletionTimestamp || service.spec.type !== 'LoadBalancer') {
      if (!finalizers.includes(finalizer)) return;
      await tell(service, 'Deleting');
      await scaleSet.syncBackendPool();
      await hold(service, false).catch(ignoring(404));
      await tell(service, 'Deleted');
    } else if (!service.status?.loadBalancer?.ingress) {
      await tell(service, 'Ensuring');
      await hold(service, true);
      await scaleSet.syncBackendPool();
      const ip = `${annotations?.[internal] === 'true' ? '10.0.32' : '203.0.113'}.${4 + (issued++ % 250)}`;
      await api.patch(service, { status: { loadBalancer: { ingress: [{ ip }] } } }, 'status');
      await tell(service, 'Ensured');
    }
  });
  view.onChange((service) => queue.add(keyOf(service)));
}
