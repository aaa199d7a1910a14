export type { Backends, LoadBalancer } from './load-balancer.ts';
export type { NodeWatch } from './node-watch.ts';
export { scaleSetNodes, type ScaleSets } from './scale-sets.ts';
