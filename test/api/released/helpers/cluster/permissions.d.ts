import { Inconclusive } from '../scenario/outcomes.ts';
import { type Api } from './connection/api.ts';
import { type Kind } from './kinds.ts';
export interface Permission {
    verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';
    kind: Kind;
    subresource?: string;
    namespace?: string;
    name?: string;
}
type Extent = Pick<Permission, 'subresource' | 'namespace' | 'name'>;
export declare function toDo(verbs: Permission['verb'][], kind: Kind, extent?: Extent): Permission[];
export declare function toRead(kind: Kind, extent?: Extent): Permission[];
export declare function toCreate(kind: Kind, extent?: Extent): Permission[];
export declare function toPatch(kind: Kind, extent?: Extent): Permission[];
export declare function isWrite({ verb }: Permission): boolean;
export declare class MissingPermissions extends Inconclusive {
    readonly missing: string[];
    constructor(missing: string[]);
    static merge(errors: unknown[]): MissingPermissions | undefined;
}
export declare class Permissions {
    private readonly api;
    private readonly answers;
    constructor(api: Api);
    require(wanted: Permission[]): Promise<void>;
    private ask;
}
export {};
