import { resourceOf, type Kind } from '../kinds.ts';

const virtual =
  /^(image(streamtags|tags|streamimports|streammappings|signatures)\.image|projectrequests\.project|useridentitymappings\.user)\.openshift\.io$/;

/** A request to change some other object. It keeps no label, and the server may carry out even a dry run of it. */
export function isVirtual(kind: Omit<Kind, 'kind'> & { subresource?: string }): boolean {
  return virtual.test(resourceOf({ ...kind, kind: '' })) || /^(instantiate|clone)/.test(kind.subresource ?? '');
}
