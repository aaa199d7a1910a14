import type { V1Service } from '@kubernetes/client-node';
import { defineKind, type Node, type Wire } from '../cluster/kinds.ts';

export type Service = Wire<V1Service>;
export const services = defineKind<Service>('v1', 'Service');

/** Keeps a load balancer inside the virtual network. */
export const internalAnnotation = 'service.beta.kubernetes.io/azure-load-balancer-internal';

/** In any letter case, since parts of the id get lower-cased. */
export function isInScaleSet({ spec }: Node): boolean {
  return /^azure:\/\/.*\/virtualMachineScaleSets\/[^/]+\/virtualMachines\/[^/]+$/i.test(spec?.providerID ?? '');
}
