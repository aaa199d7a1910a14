import { claimsOn, itselfIfOursAndHarmless, type ClaimRule } from 'reverify/domain';
import { machinePools } from './kinds.ts';

export const claims: ClaimRule[] = [claimsOn(machinePools, itselfIfOursAndHarmless)];
