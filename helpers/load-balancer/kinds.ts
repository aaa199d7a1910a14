import type { V1Service } from '@kubernetes/client-node';
import { defineKind } from 'reverify';
import type { Wire } from 'reverify/domain';

export type Service = Wire<V1Service>;
export const services = defineKind<Service>('v1', 'Service');
export const cleanupFinalizer = 'service.kubernetes.io/load-balancer-cleanup';

export function isLoadBalancer(service: Service | undefined): boolean {
  return service?.spec?.type === 'LoadBalancer';
}
