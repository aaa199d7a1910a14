export { inMachineApi, machines, machineSets, type Labels, type Machine, type MachineSet } from './kinds.ts';
export {
  machineSetCopy,
  meetMachineApi,
  reliesOnMachineApi,
  requireSetCreatable,
  requireSetsEditable,
  requireWorkingMachineApi,
  toCreateMachineSet,
} from './needs.ts';
export { NewMachineSet, type OwnMachineSet } from './own-machine-set.ts';
export type { MachineTemplate } from './drafts.ts';
export { Interference, namingCulprit, requireField } from './interference.ts';
export { MachineGroup, type Size } from './machine-group.ts';
export {
  countsOf,
  describeCounts,
  describeMachine,
  hasFailed,
  isAutoscaled,
  isCloudLimit,
  isLeaving,
  isMaster,
  keeperOf,
  machinesOf,
  troubleOf,
} from './machine-state.ts';
export { lookForRest, waitForOrphansToGo } from './settling.ts';
