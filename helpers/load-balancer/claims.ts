import { defineClaims } from '../../core/cluster/change/write-claims.ts';
import { own } from '../../core/scenario/claims.ts';
import { services } from './kinds.ts';

/** The service controller works on one at a time. */
export const loadBalancers = own("the cloud's load balancers");

defineClaims(services, ({ inside, disturbs }) => (inside && disturbs ? [loadBalancers] : undefined));
