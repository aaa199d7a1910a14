// Permission is more than RBAC: webhooks, policies and quotas have their say too.
import { NotApplicable } from '../../scenario/outcomes.ts';
import type { Cluster } from '../cluster.ts';
import { ApiError } from '../connection/api.ts';
import { internal } from '../internal.ts';
import { pathOf, type Kind, type KubeObject } from '../kinds.ts';
import type { Draft } from './changes.ts';
import { describeSubject, subjectOf } from './object-writes.ts';
import { isVirtual } from './virtual.ts';

export interface Denial {
  /** The HTTP status, such as 403 for a quota or 422 for an invalid object. */
  status: number;
  message: string;
}

const byPolicy = /admission webhook .* denied the request|ValidatingAdmissionPolicy/;
const byRbac = /User ".*" cannot \w+ resource/;

/** The server's validation or admission has refused the write, and would refuse it from anyone. */
export function isDenial(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  return byPolicy.test(error.message) || ([400, 403, 422].includes(error.status) && !byRbac.test(error.message));
}

/** Why the server's validation or admission refused the write, or undefined if it was made. Other trouble is thrown. */
export async function denialOf(write: Promise<unknown>): Promise<Denial | undefined> {
  try {
    await write;
    return undefined;
  } catch (error) {
    if (!isDenial(error)) throw error;
    return { status: error.status, message: error.message };
  }
}

/** Only a policy's refusal skips. Whatever else a dry run says, the write itself will say in its own step. */
async function skipIfDenied(what: string, dryRun: Promise<unknown>): Promise<void> {
  await dryRun.catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    const denial = byPolicy.exec(error.message);
    if (denial) throw new NotApplicable(`This cluster does not let us ${what}: ${error.message.slice(denial.index)}`);
  });
}

async function dryRunCreation(cluster: Cluster, kind: Kind, draft: Draft): Promise<unknown> {
  const { api } = cluster[internal];
  if (isVirtual(kind)) throw new Error(`A server may carry out even a dry run of a ${kind.kind}.`);
  const path = `${pathOf(kind, { namespace: draft.metadata.namespace })}?dryRun=All`;
  return api.json({ method: 'POST', path, body: { apiVersion: kind.apiVersion, kind: kind.kind, ...draft } });
}

/** For a need: asks by dry run why the server would refuse to create the object, if it would. */
export function denialOfCreation(cluster: Cluster, kind: Kind, draft: Draft): Promise<Denial | undefined> {
  return denialOf(dryRunCreation(cluster, kind, draft));
}

/** For a need: asks by dry run whether the cluster's webhooks would let the object be created. */
export function requireCreateAdmitted(cluster: Cluster, kind: Kind, draft: Draft): Promise<void> {
  return skipIfDenied(`create a ${kind.kind}`, dryRunCreation(cluster, kind, draft));
}

/** For a need: the same for a merge patch. */
export function requirePatchAdmitted(
  cluster: Cluster,
  kind: Kind,
  { metadata }: KubeObject,
  patch: object,
): Promise<void> {
  const { api } = cluster[internal];
  const path = `${pathOf(kind, metadata)}?dryRun=All`;
  return skipIfDenied(
    `edit ${describeSubject(subjectOf(kind, metadata))}`,
    api.json({ method: 'PATCH', path, body: patch }),
  );
}
