// What --broken or --fixed names: a settings file or a kubeconfig.
import { statSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { UsageError } from '../../core/scenario/outcomes.ts';
import { expandHome, type LoadedSettings } from '../../core/settings/load.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import type { Flags } from '../flags.ts';
import { settingsFor } from '../settings.ts';

export type Side = 'broken' | 'fixed';

/** The flags and the environment of a run on it, and the settings that they come to. */
export interface GivenCluster {
  side: Side;
  flags: Flags;
  env: NodeJS.ProcessEnv;
  loaded: LoadedSettings;
}

const kubeconfigKeys = ['apiVersion', 'kind', 'clusters', 'contexts', 'users', 'current-context'];

/** Of the settings in the environment, only tools and pace can serve two clusters. The others say where to run, and what. */
export function isWithheld(variable: string): boolean {
  return /^REVERIFY_(?!(OC|HEARTBEAT|PARALLEL_NODES|DEADLINES_\w+|LAB_\w+)$)/.test(variable);
}

export async function givenCluster(
  side: Side,
  written: string,
  shared: Flags,
  userEnv = process.env,
): Promise<GivenCluster> {
  const file = expandHome(written);
  const document = parseDocument(readTextFile(file, `--${side} file`, 16));
  if (!statSync(file).isFile()) throw new UsageError(`--${side} ${written} must be a file: it is read more than once.`);
  const isKubeconfig = kubeconfigKeys.some((key) => document.has(key));
  const flags = { ...shared, [isKubeconfig ? 'kubeconfig' : 'config']: file };

  const { KUBECONFIG, ...env } = Object.fromEntries(Object.entries(userEnv).filter(([name]) => !isWithheld(name)));
  const loaded = await settingsFor(flags, env);
  const { kubeconfig, context, hubKubeconfig } = loaded.settings;
  if (!kubeconfig && !context && !hubKubeconfig)
    throw new UsageError(
      `--${side} ${written} names no cluster. Give a kubeconfig, or settings with a kubeconfig or context.`,
    );
  // A context alone is a name in the user's own kubeconfig.
  return { side, flags, loaded, env: context && !kubeconfig ? { ...env, KUBECONFIG } : env };
}
