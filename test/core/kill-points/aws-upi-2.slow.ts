import { killPoints } from './kill-points.ts';

killPoints('aws-upi', 2);
