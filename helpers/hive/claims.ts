import { defineClaims, itselfIfOursAndHarmless } from '../../core/cluster/change/write-claims.ts';
import { machinePools } from './kinds.ts';

defineClaims(machinePools, itselfIfOursAndHarmless);
