import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { LabUsageError } from '../usage-error.ts';
import type { Api } from './client.ts';
import { pluralOf, type ApiObject, type Condition, type Kind } from './kinds.ts';

export interface Crd extends ApiObject {
  spec: object;
  status?: { conditions?: Condition[] | null };
}

interface CrdOptions {
  namespaced?: boolean;
  shortNames?: string[];
  /** By default, status alone. */
  subresources?: object;
  /** Headings for `oc get`, each with its JSON path. */
  columns?: Record<string, string>;
}

const crds: Kind<Crd> = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

export const ageColumn = { Age: '.metadata.creationTimestamp' };

export function conditionPath(type: string, field = 'status'): string {
  return `.status.conditions[?(@.type=="${type}")].${field}`;
}

export function conditionColumns(...types: string[]): Record<string, string> {
  return Object.fromEntries(types.map((type) => [type, conditionPath(type)]));
}

/** A CRD that takes any fields. */
export function minimalCrd({ apiVersion, kind }: Kind, options: CrdOptions = {}): Crd {
  const { namespaced, shortNames, subresources = { status: {} }, columns = {} } = options;
  const [group, name] = apiVersion.split('/');
  const plural = pluralOf(kind);
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const additionalPrinterColumns = Object.entries(columns).map(([name, jsonPath]) => ({
    name,
    jsonPath,
    type: /Time(stamp)?$/.test(jsonPath) ? 'date' : 'string',
  }));
  return {
    ...crds,
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, shortNames },
      versions: [{ name, served: true, storage: true, schema, subresources, additionalPrinterColumns }],
    },
  };
}

/** The CRDs in the YAML and JSON files at the top of a folder. */
export async function readCrdFolder(folder: string): Promise<Crd[]> {
  const found: Crd[] = [];
  try {
    for (const file of (await readdir(folder)).filter((name) => /\.(ya?ml|json)$/.test(name))) {
      for (const document of parseAllDocuments(await readFile(path.join(folder, file), 'utf8'))) {
        if (document.errors[0]) throw new Error(`${file}: ${document.errors[0].message}`);
        if (document.get('kind') === crds.kind) found.push(document.toJS() as Crd);
      }
    }
  } catch (error) {
    throw new LabUsageError(`Cannot read CRDs from ${folder}: ${(error as Error).message}`);
  }
  if (found.length === 0) throw new LabUsageError(`${folder} holds no CustomResourceDefinition.`);
  return found;
}

export async function installCrds(api: Api, wanted: Crd[]): Promise<void> {
  const view = await api.watch(crds);
  await Promise.all(
    wanted.map(async ({ status, ...crd }) => {
      const { name } = crd.metadata;
      await api.create(crd).catch((error: Error) => {
        throw new Error(`The API server refused the CRD ${name}: ${error.message}`);
      });
      const conditions = (): Condition[] => view.get(name)?.status?.conditions ?? [];
      await view.until(() => conditions().some(({ type, status }) => type === 'Established' && status === 'True'));
      // For the sake of its peers, a server holds each create for 2 s while the CRD is under 5 s old. This one has none.
      const backdated = conditions().map((condition) => ({ ...condition, lastTransitionTime: '2020-01-01T00:00:00Z' }));
      await api.patch(crd, { status: { conditions: backdated } }, 'status');
    }),
  );
}
