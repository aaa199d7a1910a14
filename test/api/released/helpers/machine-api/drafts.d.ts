import type { Settings } from '../settings/schema.ts';
import { type MachineSet } from './kinds.ts';
export interface MachineTemplate {
    infrastructureName: string;
    role: string;
    providerSpec: object;
}
export declare function templateOf({ metadata, spec: { template } }: MachineSet): MachineTemplate;
type AwsSettings = NonNullable<Settings['aws']['machineSet']>;
export declare function awsTemplate({ subnet, securityGroup, instanceProfile, ami, zone }: AwsSettings, { infrastructureName, region, instanceType }: Record<'infrastructureName' | 'region' | 'instanceType', string>): MachineTemplate;
export {};
