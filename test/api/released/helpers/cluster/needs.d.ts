import type { Need } from '../scenario/need.ts';
import type { AnyObject, Kind, KubeObject } from './kinds.ts';
import { type Permission } from './permissions.ts';
export declare function onPlatform(platform: string): Need<void>;
export declare function servedKind<T extends KubeObject = AnyObject>(apiVersion: string, kind: string, verbs?: Permission['verb'][]): Need<Kind<T>>;
