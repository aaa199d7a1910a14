import type { Api } from '../connection/api.ts';
import type { Watched } from './wait.ts';
export interface OperatorPods {
    namespace?: string;
    labels: string;
    container?: string;
    about?: string;
}
export declare function keepAsEvidence(view: Watched): void;
export declare function keepLogAsEvidence(api: Api, { container, about, ...query }: OperatorPods): void;
