import { defineClaims } from '../../core/cluster/change/write-claims.ts';
import { newNodes } from '../node/claims.ts';
import { machines, machineSets } from './kinds.ts';

// Resizing someone's set, or deleting their Machine, may drain any node.
defineClaims(machineSets, ({ ours, disturbs }) => (ours || !disturbs ? [newNodes] : undefined));
defineClaims(machines, ({ ours, disturbs }) => (ours || !disturbs ? [newNodes] : undefined));
