import './domains.ts';

export { machines, machineSets } from '../helpers/machine-api/kinds.ts';
export { machineSetCopy } from '../helpers/machine-api/needs.ts';
export type { NewMachineSet, OwnMachineSet } from '../helpers/machine-api/own-machine-set.ts';
