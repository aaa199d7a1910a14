// Loads the built-in domains, as the setting `domains` loads a team's own.
import { addDomain } from '../core/cluster/domains.ts';
import azure from './azure/domain.ts';
import hive from './hive/domain.ts';
import installer from './installer/domain.ts';
import kubernetes from './kubernetes/domain.ts';
import loadBalancer from './load-balancer/domain.ts';
import machineApi from './machine-api/domain.ts';
import machineConfig from './machine-config/domain.ts';
import maintenance from './maintenance/domain.ts';
import node from './node/domain.ts';
import openshift from './openshift/domain.ts';

[kubernetes, loadBalancer, machineApi, machineConfig, node, maintenance, hive, azure, installer, openshift].forEach(
  addDomain,
);
