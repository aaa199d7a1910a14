export { labFaults, labProfiles } from './catalog.ts';
export { startLab, type Lab } from './lifecycle/start.ts';
export { stopLab } from './lifecycle/stop.ts';
export type { LabOptions } from './options.ts';
export { LabUsageError } from './usage-error.ts';
