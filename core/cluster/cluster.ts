import { now } from '../scenario/clock.ts';
import { attach, recordCommand } from '../scenario/findings.ts';
import { Inconclusive, withDetails } from '../scenario/outcomes.ts';
import type { Premise } from '../scenario/premise.ts';
import { here } from '../scenario/scope.ts';
import { Changes } from './change/changes.ts';
import { OcCommands } from './change/commands.ts';
import type { Ledger } from './change/ledger.ts';
import { isOwn } from './change/object-writes.ts';
import { settleAll } from './change/settle.ts';
import { ignoring, type Api } from './connection/api.ts';
import { asServed, servedResource } from './discovery.ts';
import type { Identity } from './identity.ts';
import { internal } from './internal.ts';
import { configMaps, defineKind, nameOf, pathOf, resourceOf } from './kinds.ts';
import type { AnyObject, Kind, KubeObject, Name, Query } from './kinds.ts';
import { listAll, tidy } from './listing.ts';
import { complaintsAbout } from './observe/complaints.ts';
import { recordObjects } from './observe/reads.ts';
import { View } from './observe/view.ts';
import { waitFor, type Look, type WaitTerms } from './observe/wait.ts';
import { assumeUp, keepLogAsEvidence, linesAbout, logUrl, podsOf, type OperatorPods } from './operator.ts';
import { isWrite, Permissions, toDo, type Permission } from './permissions.ts';

type ObjectWait<T, Value> = WaitTerms & { until: (object: T | undefined) => Look<Value>; mayReturn?: boolean };

/** One cluster as a check sees it: read it, observe it, and change it through `change`. */
export class Cluster {
  readonly change = new Changes(this);
  readonly [internal]: {
    api: Api;
    ledger: Ledger;
    /** A need has asked for permission to write here. */
    willBeChanged: boolean;
  };
  private readonly permissions: Permissions;
  private readonly namesGiven = new Map<string, number>();

  constructor(
    api: Api,
    readonly identity: Identity,
    ledger: Ledger,
    readonly commands = new OcCommands(),
  ) {
    this[internal] = { api, ledger, willBeChanged: false };
    this.permissions = new Permissions(api);
  }

  /** The value of the label on everything that this run creates. Also fit as a selector's value. */
  get runId(): string {
    return this[internal].ledger.runId;
  }

  /** `STEM-<run id>`, with a number added when the stem is used again. */
  uniqueName(stem: string): string {
    const uses = (this.namesGiven.get(stem) ?? 0) + 1;
    this.namesGiven.set(stem, uses);
    return `${stem}-${this.runId}${uses > 1 ? `-${uses}` : ''}`;
  }

  /** Looks a kind up by discovery. Undefined where it is not served. */
  async findKind<T extends KubeObject = AnyObject>(apiVersion: string, kind: string): Promise<Kind<T> | undefined> {
    const resource = await servedResource(this[internal].api, defineKind(apiVersion, kind), true);
    return resource && defineKind<T>(apiVersion, kind, resource.name);
  }

  async serves({ apiVersion, kind }: Kind): Promise<boolean> {
    return (await this.findKind(apiVersion, kind)) !== undefined;
  }

  /** Undefined where the object does not exist. A kind that is not served is an error. */
  async find<T extends KubeObject>(kind: Kind<T>, name: Name): Promise<T | undefined> {
    const object = await this[internal].api.json<T>({ method: 'GET', path: pathOf(kind, name) }).catch(ignoring(404));
    const served = object ? kind : await asServed(this[internal].api, kind, true);
    if (served.plural !== kind.plural) return this.find(served, name);
    const found = object && tidy(kind, object);
    // `name` may be an object's whole metadata, whose labels are no selector.
    recordObjects(this.commands.get(kind, { name: name.name, namespace: name.namespace }), found ? [found] : []);
    return found;
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: Name): Promise<T> {
    const object = await this.find(kind, name);
    if (!object) throw new Inconclusive(`There is no ${kind.kind} ${nameOf(name)}.`);
    return object;
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    return this.byServedPlural(kind, async (served) => {
      const { items } = await listAll(this[internal].api, served, query);
      recordObjects(this.commands.get(served, query), items);
      return items;
    });
  }

  /** The answer to a GET of any path of the API, such as a pod's log. */
  read(path: string): Promise<string> {
    return this[internal].api.text(path);
  }

  /** Whether the run has made the object, or its namespace. */
  owns(object: KubeObject): Promise<boolean> {
    return isOwn(this[internal].api, object, this.runId);
  }

  /** For how long the API has been away since this time, as `now()` gives it. */
  awayMsSince(sinceMs: number): number {
    return this[internal].api.outages.totalMsSince(sinceMs);
  }

  /** A live view, for `waitFor`. Declare it with `using`, or it lives until the check ends. */
  async view<T extends KubeObject>(kind: Kind<T>, { name, namespace, labels, fields }: Query = {}): Promise<View<T>> {
    if (resourceOf(kind) === 'secrets')
      throw new Error('Secrets cannot be watched, since what is watched goes into reports.');
    const query = { name, namespace, labels, fields };
    return this.byServedPlural(kind, async (served) => {
      const view = new View(this[internal].api, served, query, this.commands.get(served, query));
      await view.sync();
      return view;
    });
  }

  /** A plural is a guess from the kind's name until a 404 makes discovery worth asking. */
  private async byServedPlural<K extends Kind, Value>(kind: K, read: (kind: K) => Promise<Value>): Promise<Value> {
    return (await read(kind).catch(ignoring(404))) ?? read(await asServed(this[internal].api, kind, true));
  }

  /** Waits until what the check has disturbed so far is at rest: pools, operators, static pods and workloads. */
  settled(): Promise<void> {
    const { scope } = here();
    const owners = [scope.writer?.check, scope.writer?.sharedWork];
    return scope.track('cluster.settled()', () =>
      settleAll(
        this,
        this[internal].ledger.steps.filter(({ check }) => owners.includes(check)),
      ),
    );
  }

  /**
   * A wait on one object, which is undefined while it does not exist. It is broken as soon as the object is deleted
   * under it, unless `until` is content with that, or `mayReturn` says that it is expected back.
   */
  waitForObject<T extends KubeObject, Value>(kind: Kind<T>, name: Name, wait: ObjectWait<T, Value>): Promise<Value> {
    return here().scope.track(`the wait for ${wait.who} to ${wait.to}`, () => this.followObject(kind, name, wait));
  }

  private async followObject<T extends KubeObject, Value>(
    kind: Kind<T>,
    name: Name,
    wait: ObjectWait<T, Value>,
  ): Promise<Value> {
    using view = await this.view(kind, { name: name.name, namespace: name.namespace });
    let alive: T | undefined;
    const until = (): Look<Value> => {
      const object = view.get(name);
      const look = wait.until(object);
      if (object && !object.metadata.deletionTimestamp) alive = object;
      if (look.done || object || !alive || wait.mayReturn) return look;
      throw new Inconclusive(
        withDetails(
          `${kind.kind} ${nameOf(name)} was deleted by someone else, while waiting for ${wait.who} to ${wait.to}.`,
          complaintsAbout(alive).map(({ sentence }) => sentence),
        ),
      );
    };
    return await waitFor({ ...wait, over: [view], until });
  }

  /** Lists all that is missing at once. Writing anything takes the ledger's permissions too. */
  async requirePermissions(...lists: Permission[][]): Promise<void> {
    const wanted = lists.flat();
    const writes = wanted.some(isWrite);
    const { place } = this[internal].ledger;
    const forLedger = [
      ...toDo(['create'], configMaps, { namespace: place.namespace }),
      ...toDo(['get', 'update', 'delete'], configMaps, place),
    ];
    await this.permissions.require(writes ? [...wanted, ...forLedger] : wanted);
    this[internal].willBeChanged ||= writes;
  }

  /** That this operator is up becomes a premise. Should the check fail or break, the tail of its log is attached. */
  reliesOn(operator: OperatorPods): Premise {
    here().scope.signal.throwIfAborted();
    keepLogAsEvidence(this[internal].api, operator);
    return assumeUp(this[internal].api, operator);
  }

  /** What the operator's pods have logged since the check began. It is attached too. */
  async logOf(operator: OperatorPods): Promise<string> {
    const found = await podsOf(this[internal].api, operator);
    if (found.length === 0) throw new Inconclusive(`No pod has the labels ${operator.labels}, so there is no log.`);
    const logs: string[] = [];
    for (const pod of found) {
      // An age, since the node's clock need not agree with ours.
      const sinceSeconds = String(Math.ceil((now() - here().scope.startMs + 1) / 1000));
      const { name, namespace } = pod.metadata;
      const container = operator.container ? ['-c', operator.container] : [];
      recordCommand(
        'equivalent',
        this.commands.line(['logs', name, ...container, `--since=${sinceSeconds}s`], namespace),
      );
      const log = linesAbout(operator, await this[internal].api.text(logUrl(pod, operator, { sinceSeconds }))).join(
        '\n',
      );
      attach(`Log of ${nameOf(pod.metadata)} since the check began`, log);
      logs.push(log);
    }
    return logs.join('\n');
  }
}
