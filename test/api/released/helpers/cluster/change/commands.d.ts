import { type Kind, type KubeObject, type Query } from '../kinds.ts';
import { type Json, type Subject, type UndoStep } from './undo-step.ts';
export declare class OcCommands {
    private readonly program;
    constructor(program?: string);
    line(args: string[], namespace?: string): string;
    get(kind: Kind, { name, namespace, labels, fields }: Query): string;
    create(object: KubeObject): string;
    delete(subject: Subject): string;
    set(subject: Subject, path: string[], present: Json, value: Json): string;
    undo(step: UndoStep, runId: string): string;
}
