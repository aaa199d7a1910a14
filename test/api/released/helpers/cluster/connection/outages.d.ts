export declare class Outages {
    private readonly past;
    private presentSinceMs?;
    private lastAnswerMs?;
    get everAnswered(): boolean;
    get presentMs(): number | undefined;
    missed(sentAtMs: number): void;
    answered(): void;
    totalMsSince(sinceMs: number): number;
}
