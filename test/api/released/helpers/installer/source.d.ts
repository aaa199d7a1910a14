import type { Need } from '../scenario/need.ts';
declare const paths: {
    guide: string;
    network: string;
    masters: string;
    workers: string;
};
export interface SourceFile {
    path: string;
    text: string;
}
export type UpiGuide = Record<keyof typeof paths, SourceFile>;
export interface InstallerSource {
    readUpiGuide(): Promise<UpiGuide>;
}
export declare function installerSource(): Need<InstallerSource>;
export {};
