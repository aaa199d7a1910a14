import { Inconclusive } from '../../scenario/outcomes.ts';
import { type Api } from '../connection/api.ts';
import { type Name } from '../kinds.ts';
import { type LedgerContent } from './ledger-format.ts';
import type { Fence, UndoStep } from './undo-step.ts';
export interface StoredLedger {
    content: LedgerContent;
    resourceVersion?: string;
}
export declare const clusterLedgerPlace: Name;
export declare class Ledger {
    private readonly api;
    readonly place: Name;
    private readonly options;
    lost?: Inconclusive;
    private held?;
    private readonly holderId;
    private queue;
    private heartbeat?;
    constructor(api: Api, place: Name, options: {
        runId: string;
        heartbeatMs: number;
        fence?: Fence;
        onLost?: (error: Error) => void;
    });
    get runId(): string;
    get fence(): Fence | undefined;
    get steps(): UndoStep[];
    get hub(): LedgerContent['hub'];
    read(): Promise<StoredLedger | undefined>;
    requireFree(): Promise<void>;
    acquire(): Promise<void>;
    takeOver(seen: StoredLedger): Promise<boolean>;
    update(change?: (steps: UndoStep[]) => UndoStep[]): Promise<void>;
    pointToHub(hub: LedgerContent['hub']): Promise<void>;
    release(): Promise<void>;
    private holding;
    private store;
    private swap;
    private hold;
    private inTurn;
    private isOurs;
    private newHolder;
    private refusal;
}
