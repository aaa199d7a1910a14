import { type Findings, type StepResult } from './result.ts';
export declare function step<T>(name: string, body: () => T | Promise<T>): Promise<T>;
export declare function unfinishedSteps(findings: Findings): StepResult[];
export declare function onEach<T extends {
    name: string;
}>(subjects: readonly T[], body: (subject: T) => unknown): Promise<void>;
