import type { UpiGuide } from './source.ts';
export declare function expectNoMachineGuidance({ guide }: UpiGuide): void;
export declare function expectManifestsRemoved({ guide }: UpiGuide): void;
export declare function expectApiRecords({ guide, network }: UpiGuide): void;
export declare function expectIgnitionFromApiInt({ masters, workers }: UpiGuide): void;
