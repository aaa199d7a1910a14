import type { Node } from 'reverify';

/** Keeps a load balancer inside the virtual network. */
export const internalAnnotation = 'service.beta.kubernetes.io/azure-load-balancer-internal';

/** In any letter case, since parts of the id get lower-cased. */
export function isInScaleSet({ spec }: Node): boolean {
  return /^azure:\/\/.*\/virtualMachineScaleSets\/[^/]+\/virtualMachines\/[^/]+$/i.test(spec?.providerID ?? '');
}
