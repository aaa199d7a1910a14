import { killPoints } from './kill-points.ts';

killPoints('openstack', 1);
