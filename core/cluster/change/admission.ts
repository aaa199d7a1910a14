// Permission is more than RBAC: webhooks, policies and quotas have their say too.
import { NotApplicable } from '../../scenario/outcomes.ts';
import { ApiError, hasStatus, type Api } from '../connection/api.ts';
import { pathOf, type Kind, type KubeObject } from '../kinds.ts';
import type { Draft } from './changes.ts';
import { describeSubject, subjectOf } from './object-writes.ts';

export interface Denial {
  /** The HTTP status, such as 403 for a quota or 422 for an invalid object. */
  status: number;
  message: string;
}

const byPolicy = /admission webhook .* denied the request|ValidatingAdmissionPolicy/;
const byRbac = /User ".*" cannot \w+ resource/;

/** Why the server's validation or admission refused the write, or undefined if it was made. Other trouble is thrown. */
export async function denialOf(write: Promise<unknown>): Promise<Denial | undefined> {
  try {
    await write;
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { status, message } = error;
    if (byPolicy.test(message) || (hasStatus(error, 400, 403, 422) && !byRbac.test(message)))
      return { status, message };
    throw error;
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

/** For a need: asks by dry run whether the cluster's webhooks would let the object be created. */
export function requireCreateAdmitted({ api }: { api: Api }, kind: Kind, draft: Draft): Promise<void> {
  const path = `${pathOf(kind, { namespace: draft.metadata.namespace })}?dryRun=All`;
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, ...draft };
  return skipIfDenied(`create a ${kind.kind}`, api.json({ method: 'POST', path, body }));
}

/** For a need: the same for a merge patch. */
export function requirePatchAdmitted(
  { api }: { api: Api },
  kind: Kind,
  { metadata }: KubeObject,
  patch: object,
): Promise<void> {
  const path = `${pathOf(kind, metadata)}?dryRun=All`;
  return skipIfDenied(
    `edit ${describeSubject(subjectOf(kind, metadata))}`,
    api.json({ method: 'PATCH', path, body: patch }),
  );
}
