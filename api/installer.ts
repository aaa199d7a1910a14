import './domains.ts';

export {
  dnsRecordsIn,
  expectApiRecords,
  expectIgnitionFromApiInt,
  expectManifestsRemoved,
  expectNoMachineGuidance,
  ignitionLocationIn,
  machineGuidanceIn,
  mentionsOfApiIntIn,
  rmCommandsIn,
} from '../specs/installer/bz-1697968/guide.ts';
export { awsUpiCluster, awsUpiMachineSet } from '../specs/installer/bz-1697968/needs.ts';
export { installerSource, type InstallerSource, type UpiGuide } from '../specs/installer/bz-1697968/source.ts';
export type { UpiCluster } from '../specs/installer/bz-1697968/upi-cluster.ts';
