// A Service of type LoadBalancer makes something in the cloud.
import { effectsOn, nameOf, type EffectRule } from 'reverify/domain';
import { isLoadBalancer, services } from './kinds.ts';
import { loadBalancerRemoved } from './removal.ts';

export const effects: EffectRule[] = [
  effectsOn(services, ({ subject, before, after, ours }) => {
    if (!after || isLoadBalancer(before) === isLoadBalancer(after)) return undefined;
    const { namespace = '', name } = subject;
    if (isLoadBalancer(after))
      return { disturbs: 'creates a cloud load balancer', settles: [loadBalancerRemoved({ namespace, name })] };
    // A new one would have another address.
    return ours ? undefined : { permanent: `deletes the load balancer of Service ${nameOf(subject)}`, undo: true };
  }),
];
