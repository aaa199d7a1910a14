// What a write needs of the other checks. Each domain says it for its own kinds; any other takes the whole cluster.
import { own, wholeCluster, type Claim } from '../../scenario/claims.ts';
import { here } from '../../scenario/scope.ts';
import { nameOf, namespaces, resourceOf, type Kind, type KubeObject, type Name } from '../kinds.ts';
import type { Write } from './effects.ts';

export interface AssessedWrite<T extends KubeObject = KubeObject> extends Write<T> {
  /** It lies in a namespace that the check has made. */
  inside: boolean;
  disturbs: boolean;
}

type ClaimsOf<T extends KubeObject> = (write: AssessedWrite<T>) => Claim[] | undefined;

const known = new Map<string, ClaimsOf<KubeObject>>();

/** `claimsOf` gives undefined for a write that it cannot confine. */
export function defineClaims<T extends KubeObject>(kind: Kind<T>, claimsOf: ClaimsOf<T>): void {
  known.set(resourceOf(kind), (write) => claimsOf(write as AssessedWrite<T>));
}

/** For kinds of which a check may make its own, unnoticed by others, as long as they disturb nothing. */
export function itselfIfOursAndHarmless({ subject, ours, disturbs }: AssessedWrite): Claim[] | undefined {
  return ours && !disturbs ? [ownObject(subject)] : undefined;
}

/** Two checks may well pick the same name. */
export function ownObject({ plural, namespace, name }: Name & Pick<Kind, 'plural'>): Claim {
  return own(`${plural} ${nameOf({ namespace, name })}`);
}

export function hasClaims(resource: string): boolean {
  return known.has(resource);
}

export function claimsFor(write: AssessedWrite): Claim[] {
  const { hold, writer } = here().scope;
  if (hold?.has(wholeCluster)) return [];
  // Whatever a check changes beside the shared work may reach those who share it.
  if (writer?.inCompany && !write.inside && write.subject.plural !== namespaces.plural) return [wholeCluster];
  const claims = known.get(resourceOf(write.subject))?.(write);
  return claims ?? (write.inside && !write.disturbs ? [] : [wholeCluster]);
}

defineClaims(namespaces, itselfIfOursAndHarmless);
