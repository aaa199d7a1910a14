export declare const kubeletConfPath = "/etc/kubernetes/kubelet.conf";
export type KubeletSettings = Record<string, unknown>;
export declare function parseKubeletConf(text: string, where: string): KubeletSettings;
export declare function excerptOf(text: string, fields: string[]): string;
