import type { Cluster } from '../cluster/cluster.ts';
import { type WaitTerms } from '../cluster/observe/wait.ts';
import { type KubeletSettings } from '../node/kubelet-conf.ts';
import { type KubeletConfig } from './kinds.ts';
export interface CreatedConfig {
    name: string;
    settings: KubeletSettings;
    before: {
        rendered?: string;
        sources: string[];
    };
}
export interface AppliedConfig extends CreatedConfig {
    machineConfig: string;
}
export declare class Pool {
    protected readonly cluster: Cluster;
    readonly name: string;
    protected readonly terms: {
        isNew: boolean;
        owner?: KubeletConfig;
    };
    private created?;
    constructor(cluster: Cluster, name: string, terms: {
        isNew: boolean;
        owner?: KubeletConfig;
    });
    label(): Promise<void>;
    applyKubeletConfig(settings: KubeletSettings): Promise<AppliedConfig>;
    createKubeletConfig(settings: KubeletSettings): Promise<CreatedConfig>;
    unmatched({ name }: CreatedConfig): Promise<void>;
    rendered(config: CreatedConfig, acceptance: Pick<WaitTerms, 'deadline' | 'blame'>): Promise<AppliedConfig>;
    deleteKubeletConfig({ name }: AppliedConfig): Promise<void>;
    renderedKubeletConf(fields?: string[]): Promise<KubeletSettings>;
    private get labelValue();
    private current;
    private create;
    private accepted;
    private target;
}
