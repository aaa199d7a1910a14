import { killPoints } from './kill-points.ts';

killPoints('azure-vmss', 1);
