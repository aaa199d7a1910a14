// What a write needs of the other checks. Each domain says it for its own kinds; any other
// takes only its object if it is contained, and else the whole cluster.
import { own, wholeCluster, type Claim } from '../../scenario/claims.ts';
import { here } from '../../scenario/scope.ts';
import { allDomains } from '../domains.ts';
import { nameOf, namespaces, resourceOf, type Kind, type KubeObject, type Name } from '../kinds.ts';
import type { Write } from './effects.ts';

export interface AssessedWrite<T extends KubeObject = KubeObject> extends Write<T> {
  contained: boolean;
  /** A domain has said what it disturbs. */
  disturbs: boolean;
}

export interface ClaimRule<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  /** Undefined for a write that it cannot confine, which then takes the whole cluster. */
  claimsOf(this: void, write: AssessedWrite<T>): Claim[] | undefined;
}

/** The same as writing the rule out, but the write has the type of the kind's objects. */
export function claimsOn<T extends KubeObject>(kind: Kind<T>, claimsOf: ClaimRule<T>['claimsOf']): ClaimRule<T> {
  return { kind, claimsOf };
}

function ruleFor(resource: string): ClaimRule | undefined {
  return allDomains()
    .flatMap(({ claims = [] }) => claims)
    .findLast(({ kind }) => resourceOf(kind) === resource);
}

/** Two checks may well pick the same name. */
export function ownObject({ plural, namespace, name }: Name & Pick<Kind, 'plural'>): Claim {
  return own(`${plural} ${nameOf({ namespace, name })}`);
}

export function hasClaims(resource: string): boolean {
  return ruleFor(resource) !== undefined;
}

export function claimsFor(write: AssessedWrite): Claim[] {
  const { hold, writer } = here().scope;
  if (hold?.has(wholeCluster)) return [];
  // Whatever a check changes beside the shared work may reach those who share it.
  if (writer?.sharedWork && !write.inside && write.subject.plural !== namespaces.plural) return [wholeCluster];
  const claims = ruleFor(resourceOf(write.subject))?.claimsOf(write);
  return claims ?? (write.contained ? (write.inside ? [] : [ownObject(write.subject)]) : [wholeCluster]);
}
