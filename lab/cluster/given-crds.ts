import { readCrdFolder, type Crd } from '../api/crds.ts';
import { loadOperators } from '../catalog.ts';
import { eras } from '../eras.ts';
import type { Setup } from '../extension.ts';

interface GivenCrds {
  /** The lab's own CRDs, each replaced by a given one of the same name. */
  inPlaceOf(own: Crd[]): Crd[];
  /** The same, plus the given CRDs that no model knows. A model's CRD elsewhere would announce an absent operator. */
  forTarget(own: Crd[]): Crd[];
}

const byName = (crds: Crd[]): Map<string, Crd> => new Map(crds.map((crd) => [crd.metadata.name, crd]));

export async function readGivenCrds(folder: string | undefined, setup: Setup): Promise<GivenCrds> {
  const given = byName(folder ? await readCrdFolder(folder) : []);
  const modelled = byName(
    [...(await loadOperators()).values()].flatMap((operator) =>
      eras.flatMap((era) => operator.crds?.({ ...setup, era }) ?? []),
    ),
  );
  const inPlaceOf = (own: Crd[]): Crd[] => [...byName(own)].map(([name, crd]) => given.get(name) ?? crd);
  const unknown = [...given.values()].filter(({ metadata }) => !modelled.has(metadata.name));
  return { inPlaceOf, forTarget: (own) => inPlaceOf([...own, ...unknown]) };
}
