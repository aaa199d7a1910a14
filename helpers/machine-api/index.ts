export { machines, machineSets } from './kinds.ts';
export { machineSetCopy } from './needs.ts';
export type { NewMachineSet, OwnMachineSet } from './own-machine-set.ts';
