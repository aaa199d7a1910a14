import type { Fault } from '../extension.ts';

export const toolsImage = `registry.lab.test/openshift/tools@sha256:${'70015'.padEnd(64, '0')}`;
/** What oc debug falls back to without the image stream. */
export const supportToolsImage = 'registry.redhat.io/rhel9/support-tools:latest';
export const operatorImage = 'registry.lab.test/openshift/operator:lab';

export const debugImageMissing: Fault = { name: 'debug-image-missing', profile: 'aws-upi' };

export function canPull(image: string, faults: ReadonlySet<string>): boolean {
  return !(faults.has(debugImageMissing.name) && (image === toolsImage || /\/support-tools(:|$)/.test(image)));
}
