import type { Comparison } from './result.ts';
export declare function show(value: unknown): string;
export declare function expectEqual<T>(subject: string, actual: T, expected: T): void;
export declare function expectFields(subject: string, actual: object, expected: object): void;
export declare function expectThat(subject: string, comparison: Omit<Comparison, 'subject'>): void;
