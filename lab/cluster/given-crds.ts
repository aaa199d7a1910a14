import { readCrdFolder, type Crd } from '../api/crds.ts';
import { loadOperators } from '../catalog.ts';
import { eras } from '../eras.ts';
import type { Setup } from '../extension.ts';

/**
 * The lab's own CRDs, each replaced by a given one of the same name, plus the given CRDs that no model knows and that
 * belong on that cluster. A model's CRD elsewhere would announce an absent operator.
 */
type GivenCrds = Record<'forTarget' | 'forHub', (own: Crd[]) => Crd[]>;

const byName = (crds: Crd[]): Map<string, Crd> => new Map(crds.map((crd) => [crd.metadata.name, crd]));

export async function readGivenCrds(folder: string | undefined, setup: Setup): Promise<GivenCrds> {
  const given = byName(folder ? await readCrdFolder(folder) : []);
  const operators = [...(await loadOperators()).values()];
  const modelled = byName(
    operators.flatMap((operator) => eras.flatMap((era) => operator.crds?.({ ...setup, era }) ?? [])),
  );
  const inPlaceOf = (own: Crd[]): Crd[] => [...byName(own)].map(([name, crd]) => given.get(name) ?? crd);
  const unknown = [...given.values()].filter(({ metadata }) => !modelled.has(metadata.name));
  const isForHub = ({ metadata }: Crd): boolean =>
    operators.some(({ hubGroups }) => hubGroups?.some((group) => metadata.name.endsWith(`.${group}`)));
  return {
    forTarget: (own) => inPlaceOf([...own, ...unknown.filter((crd) => !isForHub(crd))]),
    forHub: (own) => inPlaceOf([...own, ...unknown.filter(isForHub)]),
  };
}
