import { claimsOn, type ClaimRule } from 'reverify/domain';
import { newNodes } from 'reverify/node';
import { machines, machineSets } from './kinds.ts';

export const claims: ClaimRule[] = [
  // Resizing someone's set, or deleting their Machine, may drain any node.
  claimsOn(machineSets, ({ ours, disturbs }) => (ours || !disturbs ? [newNodes] : undefined)),
  claimsOn(machines, ({ ours, disturbs }) => (ours || !disturbs ? [newNodes] : undefined)),
];
