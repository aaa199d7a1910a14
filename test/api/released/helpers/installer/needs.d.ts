import { NewMachineSet } from '../machine-api/own-machine-set.ts';
import type { Need } from '../scenario/need.ts';
import { UpiCluster } from './upi-cluster.ts';
export declare function awsUpiCluster(): Need<UpiCluster>;
export declare function awsUpiMachineSet(): Need<NewMachineSet>;
