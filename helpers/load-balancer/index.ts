export { loadBalancers } from './claims.ts';
export { services } from './kinds.ts';
export { waitForRemoval } from './removal.ts';
export { blamesEnvironment, isTakenUp, latestWarning, oldestFirst, viewServiceEvents } from './service-events.ts';
