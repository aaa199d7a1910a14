export declare const statuses: readonly ["passed", "failed", "broken", "skipped"];
export type Status = (typeof statuses)[number];
export interface BugInfo {
    id: string;
    title: string;
    component: string;
    link?: string;
}
export interface ClusterInfo {
    name: string;
    version: string;
    platform: string;
    topology: string;
    server: string;
}
export interface Command {
    origin: 'ran' | 'equivalent';
    text: string;
}
export interface Comparison {
    subject: string;
    expected: string;
    actual: string;
    holds: boolean;
}
export interface Attachment {
    name: string;
    mediaType: 'text/plain' | 'application/json' | 'application/yaml';
    content: string;
    excerpt?: string;
}
export interface TimelineChart {
    type: 'timeline';
    title: string;
    rows: {
        label: string;
        spans: {
            state: string;
            startMs: number;
            endMs: number;
        }[];
    }[];
}
export interface StepChart {
    type: 'steps';
    title: string;
    unit: string;
    endMs: number;
    series: {
        name: string;
        points: {
            atMs: number;
            value: number;
        }[];
    }[];
    marks: {
        label: string;
        atMs: number;
    }[];
}
export type Chart = TimelineChart | StepChart;
export interface Findings {
    steps: StepResult[];
    commands: Command[];
    comparisons: Comparison[];
    attachments: Attachment[];
    charts: Chart[];
    notes: string[];
}
export interface StepResult extends Findings {
    name: string;
    status: Status;
    startMs: number;
    durationMs: number;
}
export interface CheckResult extends Findings {
    bug: string;
    title: string;
    cluster: string;
    optIn: boolean;
    status: Status;
    reason: string;
    stoppedIn: string[];
    startMs: number;
    durationMs: number;
}
export interface InformingBug {
    bug: string;
    link: string;
    until: string;
}
export interface RunResult {
    startMs: number;
    durationMs: number;
    finished: boolean;
    interruptedBy?: 'SIGINT' | 'SIGTERM';
    clusters: ClusterInfo[];
    bugs: BugInfo[];
    checks: CheckResult[];
    required: string[];
    informing: InformingBug[];
    restored: boolean;
    problems: string[];
    warnings: string[];
}
export declare function noFindings(): Findings;
