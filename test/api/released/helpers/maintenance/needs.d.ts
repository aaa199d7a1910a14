import type { Need } from '../scenario/need.ts';
import { MaintainedNode } from './maintained-node.ts';
export interface Demands {
    forTainting?: boolean;
}
export declare function nodeToMaintain({ forTainting }?: Demands): Need<MaintainedNode>;
