// What a cluster runs can be changed in one direction only.
import { defineKind } from 'reverify';
import { changes, clusterVersions, effectsOn, type EffectRule } from 'reverify/domain';

const featureGates = defineKind('config.openshift.io/v1', 'FeatureGate');

const oneWayFields = {
  desiredUpdate: 'upgrades the cluster',
  capabilities: "changes the cluster's capabilities, of which none can be turned off again",
  overrides: 'takes components out of the hands of the cluster version operator',
};

export const effects: EffectRule[] = [
  effectsOn(featureGates, (write) =>
    changes(write, 'spec')
      ? {
          disturbs: "changes the cluster's feature gates, which reboots every node and bars upgrades",
          irreversible: true,
        }
      : undefined,
  ),
  effectsOn(clusterVersions, (write) => {
    const disturbs = Object.entries(oneWayFields).find(([field]) => changes(write, 'spec', field))?.[1];
    return disturbs ? { disturbs, irreversible: true } : undefined;
  }),
];
