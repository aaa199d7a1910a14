import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import '../api/domains.ts';
import { select, type Selection } from '../helpers/run/selection.ts';
import { declaredBugs, type Bug } from '../helpers/run/catalog.ts';
import { messageOf, UsageError } from '../helpers/scenario/outcomes.ts';
import { loadSettings, type LoadedSettings } from '../helpers/settings/load.ts';
import type { Settings } from '../helpers/settings/schema.ts';
import type { Flags } from './flags.ts';

const builtInSpecs = fileURLToPath(new URL('../specs', import.meta.url));

function specFilesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new UsageError(`There is no spec at ${path}.`);
  if (!found.isDirectory()) return [path];
  const isSpec = (file: string): boolean => /\.spec\.m?ts$/.test(file) && !file.split('/').includes('node_modules');
  const files = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter(isSpec);
  if (files.length === 0) throw new UsageError(`There is no *.spec.ts file in ${path}.`);
  return files.sort().map((file) => join(path, file));
}

/** Loads the specs at these paths, or else the built-in ones. */
export async function loadBugs(paths: string[] = []): Promise<Bug[]> {
  for (const file of (paths.length > 0 ? paths : [builtInSpecs]).flatMap(specFilesAt)) {
    await import(pathToFileURL(file).href).catch((error: unknown) => {
      throw new UsageError(`The spec ${file} does not load: ${messageOf(error)}`);
    });
  }
  return declaredBugs();
}

/** The settings, and the checks that they select. */
export async function loadSelection(
  flags: Flags,
  env = process.env,
): Promise<{ settings: Settings; selection: Selection }> {
  const loaded = settingsFor(flags, env);
  const selection = select(await loadBugs(loaded.settings.specs), loaded);
  return {
    settings: loaded.settings,
    selection: { ...selection, warnings: [...loaded.warnings, ...selection.warnings] },
  };
}

export function settingsFor(flags: Flags, env = process.env): LoadedSettings {
  return loadSettings(asSettings(flags), env);
}

function asSettings({
  config,
  kubeconfig,
  context,
  hubKubeconfig,
  installer,
  allowDisruption,
  pool,
  out,
  ...rest
}: Flags): Record<string, unknown> {
  const selection = { bugs: rest.bug, components: rest.component, specs: rest.spec, require: rest.require };
  return { config, kubeconfig, context, hubKubeconfig, installer, allowDisruption, pool, out, ...selection };
}

export function outFolder({ out }: Pick<Flags, 'out'>): string {
  return out ?? (process.env.ARTIFACT_DIR || 'reports/out');
}
