import { defineClaims } from '../../core/cluster/change/write-claims.ts';
import { takingOut } from '../node/claims.ts';
import { own } from '../../core/scenario/claims.ts';
import { generations } from './kinds.ts';

/** It makes maintenances take turns, which would also spoil a timed one. */
export const maintenanceOperator = own('the Node Maintenance Operator');

for (const { kind } of generations) {
  defineClaims(kind, ({ before, after, ours }) => {
    const node = (after ?? before)?.spec?.nodeName;
    return ours && node ? [maintenanceOperator, ...takingOut(node)] : undefined;
  });
}
