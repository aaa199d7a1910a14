import { Inconclusive } from '../scenario/outcomes.ts';
import { here } from '../scenario/scope.ts';
import { Changes } from './change/changes.ts';
import { OcCommands } from './change/commands.ts';
import type { Ledger } from './change/ledger.ts';
import { ignoring, type Api } from './connection/api.ts';
import type { Identity } from './identity.ts';
import { apiPath, configMaps, defineKind, nameOf, pathOf, resourceOf } from './kinds.ts';
import type { AnyObject, Kind, KubeObject, Name, Query } from './kinds.ts';
import { listAll, tidy } from './listing.ts';
import { keepLogAsEvidence, type OperatorPods } from './observe/evidence.ts';
import { View } from './observe/view.ts';
import { waitFor, type Look, type WaitTerms } from './observe/wait.ts';
import { isWrite, Permissions, toDo, type Permission } from './permissions.ts';

/** One cluster as a check sees it: read it, observe it, and change it through `change`. */
export class Cluster {
  readonly change = new Changes(this);
  /** Whether a need has asked for permission to write here. */
  willBeChanged = false;
  private readonly permissions: Permissions;
  private readonly namesGiven = new Map<string, number>();

  constructor(
    readonly api: Api,
    readonly identity: Identity,
    readonly ledger: Ledger,
    readonly commands = new OcCommands(),
  ) {
    this.permissions = new Permissions(api);
  }

  /** The value of the label on everything that this run creates. Also fit as a selector's value. */
  get runId(): string {
    return this.ledger.runId;
  }

  /** `STEM-<run id>`, with a number added when the stem is used again. */
  uniqueName(stem: string): string {
    const uses = (this.namesGiven.get(stem) ?? 0) + 1;
    this.namesGiven.set(stem, uses);
    return `${stem}-${this.runId}${uses > 1 ? `-${uses}` : ''}`;
  }

  /** Looks a kind up by discovery. Undefined where it is not served. */
  async findKind<T extends KubeObject = AnyObject>(apiVersion: string, kind: string): Promise<Kind<T> | undefined> {
    const served = await this.api
      .json<{ resources: { name: string; kind: string }[] }>({ method: 'GET', path: apiPath(apiVersion) })
      .catch(ignoring(404));
    const resource = served?.resources.find((candidate) => candidate.kind === kind && !candidate.name.includes('/'));
    return resource && defineKind<T>(apiVersion, kind, resource.name);
  }

  async serves({ apiVersion, kind }: Kind): Promise<boolean> {
    return (await this.findKind(apiVersion, kind)) !== undefined;
  }

  /** Undefined where the object, or its kind, does not exist. */
  async find<T extends KubeObject>(kind: Kind<T>, name: Name): Promise<T | undefined> {
    const object = await this.api.json<T>({ method: 'GET', path: pathOf(kind, name) }).catch(ignoring(404));
    return object && tidy(kind, object);
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: Name): Promise<T> {
    const object = await this.find(kind, name);
    if (!object) throw new Inconclusive(`There is no ${kind.kind} ${nameOf(name)}.`);
    return object;
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    return (await listAll(this.api, kind, query)).items;
  }

  /** A live view, for `waitFor`. Declare it with `using`, or it lives until the check ends. */
  async view<T extends KubeObject>(kind: Kind<T>, { name, namespace, labels, fields }: Query = {}): Promise<View<T>> {
    if (resourceOf(kind) === 'secrets')
      throw new Error('Secrets cannot be watched, since what is watched goes into reports.');
    const query = { name, namespace, labels, fields };
    const view = new View(this.api, kind, query, this.commands.get(kind, query));
    await view.sync();
    return view;
  }

  /** A wait on one object, which is undefined while it does not exist. */
  async waitForObject<T extends KubeObject, Value>(
    kind: Kind<T>,
    name: Name,
    wait: WaitTerms & { until: (object: T | undefined) => Look<Value> },
  ): Promise<Value> {
    using view = await this.view(kind, { name: name.name, namespace: name.namespace });
    return await waitFor({ ...wait, over: [view], until: () => wait.until(view.get(name)) });
  }

  /** Lists all that is missing at once. Writing anything takes the ledger's permissions too. */
  async requirePermissions(...lists: Permission[][]): Promise<void> {
    const wanted = lists.flat();
    const writes = wanted.some(isWrite);
    const { place } = this.ledger;
    const forLedger = [
      ...toDo(['create'], configMaps, { namespace: place.namespace }),
      ...toDo(['get', 'update', 'delete'], configMaps, place),
    ];
    await this.permissions.require(writes ? [...wanted, ...forLedger] : wanted);
    this.willBeChanged ||= writes;
  }

  /** Should the check fail or break, the tail of this operator's log is attached. */
  reliesOn(operator: OperatorPods): void {
    here().scope.signal.throwIfAborted();
    keepLogAsEvidence(this.api, operator);
  }
}
