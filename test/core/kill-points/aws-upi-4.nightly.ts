import { byBug } from './by-bug.ts';
import { killPoints } from './kill-points.ts';

killPoints(byBug, import.meta.filename);
