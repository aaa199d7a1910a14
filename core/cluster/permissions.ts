import pMap from 'p-map';
import { Inconclusive, withDetails } from '../scenario/outcomes.ts';
import { ignoring, type Api } from './connection/api.ts';
import { groupOf, resourceOf, type Kind } from './kinds.ts';

export interface Permission {
  verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete' | 'bind' | 'impersonate';
  kind: Kind;
  subresource?: string;
  /** Without one, in every namespace. */
  namespace?: string;
  name?: string;
}

type Extent = Pick<Permission, 'subresource' | 'namespace' | 'name'>;

export function toDo(verbs: Permission['verb'][], kind: Kind, extent: Extent = {}): Permission[] {
  return verbs.map((verb) => ({ verb, kind, ...extent }));
}

export function toRead(kind: Kind, extent?: Extent): Permission[] {
  return toDo(['get', 'list', 'watch'], kind, extent);
}

/** To create objects of a kind, and to delete them again and see them go. */
export function toCreate(kind: Kind, extent?: Extent): Permission[] {
  return [...toRead(kind, extent), ...toDo(['create', 'delete'], kind, extent)];
}

export function toPatch(kind: Kind, extent?: Extent): Permission[] {
  return [...toRead(kind, extent), ...toDo(['patch'], kind, extent)];
}

export function isWrite({ verb }: Permission): boolean {
  return !['get', 'list', 'watch'].includes(verb);
}

export class MissingPermissions extends Inconclusive {
  constructor(readonly missing: string[]) {
    super(withDetails('These permissions are missing (docs/cluster-role.yaml grants them):', missing));
  }

  /** One error for all that is missing among these errors, if anything is. */
  static merge(errors: unknown[]): MissingPermissions | undefined {
    const missing = errors.flatMap((error) => (error instanceof MissingPermissions ? error.missing : []));
    return missing.length > 0 ? new MissingPermissions([...new Set(missing)]) : undefined;
  }
}

/** Asks the server what this identity may do, once for each permission. */
export class Permissions {
  private readonly answers = new Map<string, boolean>();

  constructor(private readonly api: Api) {}

  async require(wanted: Permission[]): Promise<void> {
    const unasked = new Map(
      wanted.map((permission) => [describe(permission), permission] as const).filter(([key]) => !this.answers.has(key)),
    );
    await pMap(unasked, async ([key, permission]) => this.answers.set(key, await this.ask(permission)), {
      concurrency: 8,
    });
    const missing = [...new Set(wanted.map(describe))].filter((key) => !this.answers.get(key));
    if (missing.length > 0) throw new MissingPermissions(missing);
  }

  private async ask({ verb, kind, subresource, namespace, name }: Permission): Promise<boolean> {
    const apiVersion = 'authorization.k8s.io/v1';
    const resourceAttributes = { verb, group: groupOf(kind), resource: kind.plural, subresource, namespace, name };
    const body = { apiVersion, kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } };
    const review = await this.api
      .json<{ status: { allowed: boolean } }>({
        method: 'POST',
        path: `/apis/${apiVersion}/selfsubjectaccessreviews`,
        body,
      })
      .catch(ignoring(404));
    return review?.status.allowed ?? true;
  }
}

function describe({ verb, kind, subresource, namespace, name }: Permission): string {
  return [verb, [resourceOf(kind), subresource].filter(Boolean).join('/'), name, namespace && `in ${namespace}`]
    .filter(Boolean)
    .join(' ');
}
