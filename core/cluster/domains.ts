// The domains that are loaded. The core asks them for all that it does not know itself.
import { addSettings, type DomainSettings } from '../settings/schema.ts';
import { didYouMean } from '../settings/spelling.ts';
import { UsageError } from '../settings/usage-error.ts';
import type { EffectRule } from './change/effects.ts';
import type { Trace } from './change/strays.ts';
import type { Settle } from './change/undo-step.ts';
import type { ClaimRule } from './change/write-claims.ts';
import type { Cluster } from './cluster.ts';
import type { HubDriver } from './hub.ts';
import type { Need } from './need.ts';
import type { HealthRule } from './observe/health-rule.ts';

export interface Domain extends DomainSettings {
  name: string;
  /** Resources, such as `configmaps`, that reach nothing outside their namespace unless one of the `effects` says so. */
  ordinary?: string[];
  effects?: EffectRule[];
  claims?: ClaimRule[];
  /** What `defineSettle` has returned. Listed here, they are loaded for `restore` too. */
  settles?: ((args: never) => Settle)[];
  health?: HealthRule[];
  /** For Markdown specs. A function is called when a command first uses the variable, and may write. */
  variables?: Record<string, Need<string | (() => Promise<string>)>>;
  /** Finalizers that a controller releases when its work is done. Cleanup never takes them off. */
  finalizers?: (string | RegExp)[];
  /** They find a run's marks on other people's objects, for when its ledger is lost. */
  traces?: ((cluster: Cluster) => Promise<Trace[]>)[];
  hub?: HubDriver;
}

const parts: (keyof Domain)[] = [
  'name',
  'settings',
  'deadlines',
  'paths',
  'ordinary',
  'effects',
  'claims',
  'settles',
  'health',
  'variables',
  'finalizers',
  'traces',
  'hub',
];

const defined = new WeakSet<object>();
const loaded: Domain[] = [];

/** A domain is loaded without a type check, and a misspelt part would be ignored without a word. */
export function defineDomain(domain: Domain): Domain {
  if (!domain.name) throw new UsageError('A domain needs a name.');
  const unknown = Object.keys(domain).find((key) => !parts.some((part) => part === key));
  if (unknown)
    throw new UsageError(`The domain ${domain.name} has the unknown part ${unknown}.${didYouMean(unknown, parts)}`);
  defined.add(domain);
  return domain;
}

export function addDomain(domain: Domain): void {
  if (!defined.has(domain)) throw new UsageError('Its default export must be defineDomain({...}).');
  if (loaded.includes(domain)) return;
  if (loaded.some(({ name }) => name === domain.name)) throw new UsageError(`Two domains are named ${domain.name}.`);
  const taken = Object.keys(domain.variables ?? {}).find((name) => loaded.some((other) => other.variables?.[name]));
  if (taken) throw new UsageError(`Two domains define the variable ${taken}.`);
  addSettings(domain);
  loaded.push(domain);
}

export function allDomains(): readonly Domain[] {
  return loaded;
}
