import { z } from 'zod';
import { type Kind } from '../kinds.ts';
export declare const runLabel = "reverify.io/run";
export declare const undoStepSchema: z.ZodDiscriminatedUnion<[z.ZodObject<{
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
}, z.core.$strip>], "action">;
export type UndoStep = z.output<typeof undoStepSchema>;
export type Subject = UndoStep['subject'];
export type Settle = NonNullable<UndoStep['settle']>;
export type Json = z.output<ReturnType<typeof z.json>>;
export type NewUndoStep = UndoStep extends infer Each ? (Each extends UndoStep ? Omit<Each, 'id'> : never) : never;
export interface Fence {
    kind: Kind;
    namespace: string;
}
export declare function objectionTo(step: NewUndoStep, fence?: Fence): string | undefined;
