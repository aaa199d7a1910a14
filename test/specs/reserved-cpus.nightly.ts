import { useLab } from '../support/cli.ts';
import { reservedCpusSuite } from './reserved-cpus.suite.ts';

describe('on a lab with two workers', () => reservedCpusSuite(useLab({ era: '4.3', workers: 2 }), '4.3'));
