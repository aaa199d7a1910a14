import { claimsOn, defineDomain, itselfIfOursAndHarmless, namespaces } from 'reverify/domain';

export default defineDomain({
  name: 'kubernetes',
  claims: [claimsOn(namespaces, itselfIfOursAndHarmless)],
  finalizers: [/^kubernetes\.io\/pvc?-protection$/],
});
