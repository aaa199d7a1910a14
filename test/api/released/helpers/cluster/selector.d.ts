export interface LabelSelector {
    matchLabels?: Record<string, string>;
    matchExpressions?: {
        key: string;
        operator: string;
        values?: string[];
    }[];
}
export declare function isEmptySelector(selector: LabelSelector | undefined): boolean;
export declare function selects(selector: LabelSelector, labels?: Record<string, string>): boolean;
