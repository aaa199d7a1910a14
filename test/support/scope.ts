import { clusterLedgerPlace, Ledger } from '../../core/cluster/change/ledger.ts';
import { Cluster } from '../../core/cluster/cluster.ts';
import { Api } from '../../core/cluster/connection/api.ts';
import { Scope } from '../../core/scenario/scope.ts';
import { settingsSchema } from '../../core/settings/schema.ts';

/** Runs helpers as a check's body would. What they print and record comes back with their value. */
export async function inScope<T>(settings: object, work: (scope: Scope, lines: string[]) => Promise<T>): Promise<T> {
  const lines: string[] = [];
  const say = (line: string) => void lines.push(line);
  const scope = new Scope(settingsSchema().parse({ allowDisruption: true, ...settings }), {
    say,
    warn: say,
    waiting: () => ({ update: say, [Symbol.dispose]() {} }),
  });
  scope.writer = { check: 'a test' };
  return scope.run(() => work(scope, lines));
}

/** A Cluster on a mock server, without asking it who it is. Tests may use its `api` and `ledger`. */
export function clusterAt(server: string, { settings }: Scope, identity: object = {}) {
  const api = new Api({ cluster: { server }, user: {}, origin: 'a test' }, settings.deadlines);
  // No heartbeat falls within a test, or an abandoned ledger would go on calling a server that has stopped.
  const ledger = new Ledger(api, clusterLedgerPlace, { runId: 'abcdef12', heartbeatMs: 86_400_000 });
  const known = {
    name: 'mock',
    version: '4.20.0',
    release: '4.20',
    platform: 'AWS',
    topology: 'highly available',
    server,
  } as const;
  return Object.assign(new Cluster(api, { ...known, ...identity }, ledger), { api, ledger });
}

export async function rejection(promise: Promise<unknown>): Promise<Error> {
  const value = await promise.then(
    (result) => ({ result }),
    (error) => ({ error }),
  );
  if (!('error' in value)) throw new Error(`Expected a rejection, got ${JSON.stringify(value.result)}`);
  return value.error;
}
