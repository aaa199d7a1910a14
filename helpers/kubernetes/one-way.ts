// Edits of someone's object that Kubernetes accepts, and whose undo it refuses or comes too late for.
import { defineKind, nodes, pods, type Kind, type Path } from 'reverify';
import { changes, configMaps, describeSubject, effectsOn, type EffectRule } from 'reverify/domain';
import { jobs, volumeClaims } from './kinds.ts';

/** `does` is followed by the object, as in "This check DOES Node worker-1". */
export function oneWay(kind: Kind, path: Path, does: string): EffectRule {
  return effectsOn(kind, (write) =>
    !write.ours && write.after && changes(write, ...path)
      ? { permanent: `${does} ${describeSubject(write.subject)}` }
      : undefined,
  );
}

const volumes = defineKind('v1', 'PersistentVolume');

export const oneWayEdits = [
  oneWay(configMaps, ['immutable'], 'sets immutable on'),
  oneWay(defineKind('v1', 'Secret'), ['immutable'], 'sets immutable on'),
  oneWay(volumeClaims, ['spec'], 'resizes or binds'),
  oneWay(volumes, ['spec', 'claimRef'], 'gives another claim the data of'),
  oneWay(volumes, ['spec', 'persistentVolumeReclaimPolicy'], 'changes what becomes of the data of'),
  oneWay(defineKind('v1', 'Service'), ['spec', 'clusterIP'], 'changes the address of'),
  oneWay(nodes, ['spec', 'podCIDR'], 'sets the pod network of'),
  oneWay(nodes, ['spec', 'providerID'], 'sets the provider id of'),
  oneWay(pods, ['spec', 'tolerations'], 'adds a toleration to'),
  oneWay(pods, ['spec', 'activeDeadlineSeconds'], 'sets a deadline for'),
  oneWay(pods, ['spec', 'schedulingGates'], 'takes a scheduling gate off'),
  oneWay(jobs, ['spec', 'activeDeadlineSeconds'], 'sets a deadline for'),
  oneWay(jobs, ['spec', 'ttlSecondsAfterFinished'], 'sets a time for deleting'),
];
