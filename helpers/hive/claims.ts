import { defineClaims, itselfIfOursAndHarmless } from '../cluster/change/write-claims.ts';
import { machinePools } from './kinds.ts';

defineClaims(machinePools, itselfIfOursAndHarmless);
