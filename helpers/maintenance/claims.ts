import { claimsOn, own, type ClaimRule } from 'reverify/domain';
import { takingOut } from 'reverify/node';
import { generations } from './kinds.ts';

/** It makes maintenances take turns, which would also slow down a timed one. */
export const maintenanceOperator = own('the Node Maintenance Operator');

export const claims: ClaimRule[] = generations.map(({ kind }) =>
  claimsOn(kind, ({ before, after, ours }) => {
    const node = (after ?? before)?.spec?.nodeName;
    return ours && node ? [maintenanceOperator, ...takingOut(node)] : undefined;
  }),
);
