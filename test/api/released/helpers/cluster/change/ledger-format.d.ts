import { z } from 'zod';
import { type ConfigMap, type Name } from '../kinds.ts';
import { type Fence } from './undo-step.ts';
export declare const ledgerLabel = "reverify.io/ledger";
export declare const ledgerFormatVersion = 1;
declare const contentSchema: z.ZodObject<{
    formatVersion: z.ZodLiteral<1>;
    runId: z.ZodString;
    holder: z.ZodOptional<z.ZodObject<{
        id: z.ZodString;
        who: z.ZodString;
        since: z.ZodString;
        heartbeatMs: z.ZodNumber;
        beat: z.ZodInt;
    }, z.core.$strip>>;
    hub: z.ZodOptional<z.ZodObject<{
        server: z.ZodString;
        deployment: z.ZodString;
    }, z.core.$strip>>;
    steps: z.ZodArray<z.ZodDiscriminatedUnion<[z.ZodObject<{
        id: z.ZodInt;
        subject: z.ZodObject<{
            apiVersion: z.ZodString;
            kind: z.ZodString;
            plural: z.ZodString;
            namespace: z.ZodOptional<z.ZodString>;
            name: z.ZodString;
        }, z.core.$strip>;
        settle: z.ZodOptional<z.ZodObject<{
            name: z.ZodString;
            args: z.ZodRecord<z.ZodString, z.ZodJSONSchema>;
        }, z.core.$strip>>;
        action: z.ZodLiteral<"delete">;
    }, z.core.$strip>, z.ZodObject<{
        before: z.ZodJSONSchema;
        written: z.ZodArray<z.ZodJSONSchema>;
        uid: z.ZodString;
        path: z.ZodArray<z.ZodString>;
        parentsMade: z.ZodOptional<z.ZodInt>;
        id: z.ZodInt;
        subject: z.ZodObject<{
            apiVersion: z.ZodString;
            kind: z.ZodString;
            plural: z.ZodString;
            namespace: z.ZodOptional<z.ZodString>;
            name: z.ZodString;
        }, z.core.$strip>;
        settle: z.ZodOptional<z.ZodObject<{
            name: z.ZodString;
            args: z.ZodRecord<z.ZodString, z.ZodJSONSchema>;
        }, z.core.$strip>>;
        action: z.ZodLiteral<"revert">;
    }, z.core.$strip>, z.ZodObject<{
        item: z.ZodJSONSchema;
        uid: z.ZodString;
        path: z.ZodArray<z.ZodString>;
        parentsMade: z.ZodOptional<z.ZodInt>;
        id: z.ZodInt;
        subject: z.ZodObject<{
            apiVersion: z.ZodString;
            kind: z.ZodString;
            plural: z.ZodString;
            namespace: z.ZodOptional<z.ZodString>;
            name: z.ZodString;
        }, z.core.$strip>;
        settle: z.ZodOptional<z.ZodObject<{
            name: z.ZodString;
            args: z.ZodRecord<z.ZodString, z.ZodJSONSchema>;
        }, z.core.$strip>>;
        action: z.ZodLiteral<"withdraw">;
    }, z.core.$strip>], "action">>;
}, z.core.$strip>;
export type LedgerContent = z.output<typeof contentSchema>;
export declare function encodeLedger(content: LedgerContent, place: Name, resourceVersion?: string): ConfigMap;
export declare function decodeLedger({ data, metadata }: ConfigMap, fence?: Fence): LedgerContent;
export {};
