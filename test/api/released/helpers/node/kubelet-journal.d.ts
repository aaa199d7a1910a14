export declare const tellingLines = "reserved-cpus|cpu setting|not available for exclusive|Started kubelet|command failed|Failed to start ContainerManager";
export interface KubeletStart {
    started: boolean;
    failure?: string;
    overwroteCpuSetting: boolean;
    reservedCpus?: number[];
    lines: string[];
}
export declare function parseKubeletJournal(journal: string): KubeletStart;
