import { stringify } from 'yaml';
import type { Labels } from '../../api/kinds.ts';
import type { Era } from '../../eras.ts';
import type { Setup } from '../../extension.ts';
import { mergeDeeply } from '../../merge-deeply.ts';
import { ignitionFile } from './ignition.ts';
import type { IgnitionFile } from './kinds.ts';
import { durations, kubeletFields, pointers } from './kubelet-fields.ts';

type Fields = Record<string, unknown>;

const confPath = '/etc/kubernetes/kubelet.conf';
const defaultReserved = { cpu: '500m', memory: '1Gi', 'ephemeral-storage': '1Gi' };

function template(era: Era): Fields {
  return {
    kind: 'KubeletConfiguration',
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    authentication: { x509: { clientCAFile: '/etc/kubernetes/kubelet-ca.crt' }, anonymous: { enabled: false } },
    cgroupDriver: 'systemd',
    cgroupRoot: '/',
    clusterDNS: ['172.30.0.10'],
    clusterDomain: 'cluster.local',
    containerLogMaxSize: '50Mi',
    maxPods: 250,
    kubeAPIQPS: 50,
    kubeAPIBurst: 100,
    rotateCertificates: true,
    serializeImagePulls: false,
    serverTLSBootstrap: true,
    staticPodPath: '/etc/kubernetes/manifests',
    systemCgroups: '/system.slice',
    featureGates: { RotateKubeletServerCertificate: true },
    ...(era === '4.3'
      ? { systemReserved: defaultReserved }
      : { protectKernelDefaults: true, podPidsLimit: 4096, failSwapOn: true, nodeStatusUpdateFrequency: '10s' }),
  };
}

function sizingFile({ faults }: Setup, wanted: Labels = {}): IgnitionFile {
  const given = Object.entries(wanted).filter(([, value]) => value !== '' || faults.has('OCPBUGS-4101'));
  const { cpu, memory, 'ephemeral-storage': storage } = { ...defaultReserved, ...Object.fromEntries(given) };
  const text = `NODE_SIZING_ENABLED=false\nSYSTEM_RESERVED_MEMORY=${memory}\nSYSTEM_RESERVED_CPU=${cpu}\n`;
  const storageLine = faults.has('OCPBUGS-2079') ? '' : `SYSTEM_RESERVED_ES=${storage}\n`;
  return ignitionFile('/etc/node-sizing-enabled.env', text + storageLine, 'current');
}

/** What a pool has without a KubeletConfig. */
export function templateFiles(setup: Setup): IgnitionFile[] {
  const { era } = setup;
  return [ignitionFile(confPath, stringify(template(era)), era), ...(era === '4.3' ? [] : [sizingFile(setup)])];
}

function omitEmpty(fields: Fields): Fields {
  return Object.fromEntries(
    Object.entries(fields).filter(([key, value]) => (key in pointers ? value !== null : value)),
  );
}

/** kubelet.conf as it comes out of the Go struct. */
export function encodedConf(fields: Fields, { era, faults }: Setup): IgnitionFile {
  const unset = Object.fromEntries(durations.split(/\s+/).map((name) => [name, '0s']));
  const whole = omitEmpty({ ...template(era), ...unset, ...mergeDeeply(template(era), fields) });
  // The build with this bug was older than the indentation.
  const json = JSON.stringify(whole, undefined, faults.has('BZ-1779348') ? 0 : 2);
  return ignitionFile(
    confPath,
    era === '4.3' || faults.has('OCPBUGS-31710')
      ? `${json}\n`
      : stringify(whole, { sortMapEntries: true, indentSeq: false }),
    era,
  );
}

function decode(written: object, { era, faults }: Setup): Fields {
  const struct = faults.has('BZ-1779348') ? kubeletFields.omit({ reservedSystemCPUs: true }) : kubeletFields;
  const { data, error } = struct.safeParse(written);
  if (error) {
    const causes = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw new Error(`KubeletConfig could not be unmarshalled, err: ${causes.join('; ')}`);
  }
  const denied = ['cgroupDriver', 'clusterDNS', 'clusterDomain', 'featureGates', 'staticPodPath'];
  const fields: Fields = data;
  const name = [...denied, era === '4.3' ? 'runtimeRequestTimeout' : 'failSwapOn'].find(
    (key) => key in omitEmpty(fields),
  );
  if (name) {
    throw new Error(
      `KubeletConfiguration: ${name} is not allowed to be set, but contains: ${JSON.stringify(fields[name])}`,
    );
  }
  return fields;
}

/** Whole files made of the template and one KubeletConfig. Throws if that is invalid. */
export function generatedFiles(written: object, setup: Setup): IgnitionFile[] {
  const decoded = decode(written, setup);
  // The merge takes a false for "not set". The fix copies this one field by hand.
  const fields = omitEmpty(decoded);
  if (decoded.protectKernelDefaults === false && !setup.faults.has('OCPBUGS-14399'))
    fields.protectKernelDefaults = false;
  if (setup.era === '4.3') return [encodedConf(fields, setup)];
  // Left in kubelet.conf, the reservation loses to the flag that is made from the sizing file.
  if (setup.faults.has('BZ-1946513')) return [encodedConf(fields, setup), sizingFile(setup)];
  const { systemReserved, ...rest } = fields;
  return [encodedConf(rest, setup), sizingFile(setup, systemReserved as Labels | undefined)];
}
