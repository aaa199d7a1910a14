import { Inconclusive, type Pod } from 'reverify';
import { nameOf } from 'reverify/domain';

/** Describes a pod on its way up, and throws once it is clear that it will never start. A failed pull alone often passes. */
export function startingState(pod: Pod | undefined, imageSetting: string): string {
  if (!pod) return 'there is no pod';
  const { state, image } = pod.status?.containerStatuses?.[0] ?? {};
  const { reason = '', message = '' } = state?.waiting ?? {};
  const said = [reason || pod.status?.phase, message].filter(Boolean).join(': ');
  const cannotPull =
    /Pull/.test(reason) && /not found|manifest unknown|unauthorized|denied|no such host/i.test(message);
  if (cannotPull || reason === 'InvalidImageName' || reason === 'ErrImageNeverPull') {
    throw new Inconclusive(
      `Pod ${nameOf(pod.metadata)} on ${pod.spec?.nodeName} cannot get the image ${image}: ${said}\nName one that the nodes can pull in the setting ${imageSetting}.`,
    );
  }
  return `pod ${pod.metadata.name} is ${said}`;
}
