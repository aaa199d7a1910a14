import { Changes } from './change/changes.ts';
import { OcCommands } from './change/commands.ts';
import type { Ledger } from './change/ledger.ts';
import { type Api } from './connection/api.ts';
import type { Identity } from './identity.ts';
import type { AnyObject, Kind, KubeObject, Name, Query } from './kinds.ts';
import { type OperatorPods } from './observe/evidence.ts';
import { View } from './observe/view.ts';
import { type Look, type WaitTerms } from './observe/wait.ts';
import { type Permission } from './permissions.ts';
export declare class Cluster {
    readonly api: Api;
    readonly identity: Identity;
    readonly ledger: Ledger;
    readonly commands: OcCommands;
    readonly change: Changes;
    willBeChanged: boolean;
    private readonly permissions;
    private readonly namesGiven;
    constructor(api: Api, identity: Identity, ledger: Ledger, commands?: OcCommands);
    get runId(): string;
    uniqueName(stem: string): string;
    findKind<T extends KubeObject = AnyObject>(apiVersion: string, kind: string): Promise<Kind<T> | undefined>;
    serves({ apiVersion, kind }: Kind): Promise<boolean>;
    find<T extends KubeObject>(kind: Kind<T>, name: Name): Promise<T | undefined>;
    get<T extends KubeObject>(kind: Kind<T>, name: Name): Promise<T>;
    list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]>;
    view<T extends KubeObject>(kind: Kind<T>, { name, namespace, labels, fields }?: Query): Promise<View<T>>;
    waitForObject<T extends KubeObject, Value>(kind: Kind<T>, name: Name, wait: WaitTerms & {
        until: (object: T | undefined) => Look<Value>;
    }): Promise<Value>;
    requirePermissions(...lists: Permission[][]): Promise<void>;
    reliesOn(operator: OperatorPods): void;
}
