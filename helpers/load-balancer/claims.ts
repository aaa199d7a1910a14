import { claimsOn, own, type ClaimRule } from 'reverify/domain';
import { services } from './kinds.ts';

/** The service controller works on one at a time. */
export const loadBalancers = own("the cloud's load balancers");

export const claims: ClaimRule[] = [
  claimsOn(services, ({ inside, disturbs }) => (inside && disturbs ? [loadBalancers] : undefined)),
];
