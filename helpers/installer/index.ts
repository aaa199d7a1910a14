export { dnsRecordsIn, ignitionLocationIn, machineGuidanceIn, mentionsOfApiIntIn, rmCommandsIn } from './guide.ts';
export { awsUpiCluster, awsUpiMachineSet } from './needs.ts';
export { installerSource, type InstallerSource, type UpiGuide } from './source.ts';
export type { UpiCluster } from './upi-cluster.ts';
