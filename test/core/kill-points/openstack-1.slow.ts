import { byKind } from './by-kind.ts';
import { killPoints } from './kill-points.ts';

killPoints(byKind, import.meta.filename);
