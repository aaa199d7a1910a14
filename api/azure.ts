import './domains.ts';

export type { Backends, LoadBalancer } from '../specs/cloud-compute/bz-1703512/load-balancer.ts';
export type { NodeWatch } from '../specs/cloud-compute/bz-1703512/node-watch.ts';
export { scaleSetNodes, type ScaleSets } from '../specs/cloud-compute/bz-1703512/scale-sets.ts';
