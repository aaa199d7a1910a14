import { existsSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { UsageError } from '../../scenario/outcomes.ts';
import { keepSecret } from '../../scenario/redact.ts';
import { didYouMean } from '../../settings/spelling.ts';
import { pastingHint, readTextFile } from '../../settings/text-file.ts';
import { proxyFromEnvironment } from './proxy.ts';

// The client library merges kubeconfigs differently from oc, so they are resolved here, by oc's rules, for both.

const kubeconfigLimitMiB = 16;
const optional = z.string().optional();
const name = z.union([z.string(), z.number().transform(String)]);

const clusterSchema = z.object({
  server: optional,
  'tls-server-name': optional,
  'insecure-skip-tls-verify': z.boolean().optional(),
  'certificate-authority': optional,
  'certificate-authority-data': optional,
  'proxy-url': optional,
  extensions: z.array(z.object({ name: z.string(), extension: z.unknown().optional() })).optional(),
});

const userSchema = z.object({
  'client-certificate': optional,
  'client-certificate-data': optional,
  'client-key': optional,
  'client-key-data': optional,
  token: optional,
  tokenFile: optional,
  username: optional,
  password: optional,
  as: optional,
  'as-uid': optional,
  'as-groups': z.array(z.string()).optional(),
  'as-user-extra': z.record(z.string(), z.array(z.string())).optional(),
  'auth-provider': z.object({ name: z.string(), config: z.record(z.string(), z.string()).optional() }).optional(),
  exec: z
    .object({
      apiVersion: z.string().default(''),
      command: z.string().default(''),
      args: z.array(z.string()).optional(),
      env: z.array(z.object({ name: z.string(), value: z.string().default('') })).optional(),
      interactiveMode: optional,
      provideClusterInfo: z.boolean().optional(),
    })
    .optional(),
});

/** As for oc, an entry may be incomplete as long as it is not the one in use. */
const fileSchema = z.object({
  'current-context': name.optional(),
  clusters: z.array(z.object({ name: name.default(''), cluster: clusterSchema.prefault({}) })).default([]),
  users: z.array(z.object({ name: name.default(''), user: userSchema.prefault({}) })).default([]),
  contexts: z
    .array(
      z.object({
        name: name.default(''),
        context: z.object({ cluster: name.optional(), user: name.optional() }).prefault({}),
      }),
    )
    .default([]),
});

type KubeconfigFile = z.output<typeof fileSchema> & { folder: string };

/** One server and one identity, in kubeconfig spelling, with absolute paths and the proxy decided. */
export interface Connection {
  cluster: z.output<typeof clusterSchema> & { server: string };
  user: z.output<typeof userSchema>;
  /** Which context of which file, for people. */
  origin: string;
}

/** The named file, else the files in KUBECONFIG, else ~/.kube/config. Never a service account or localhost. */
export function resolveKubeconfig(choice: { kubeconfig?: string; context?: string }, env = process.env): Connection {
  const listed = env.KUBECONFIG
    ? env.KUBECONFIG.split(delimiter).filter(Boolean)
    : [join(env.HOME ?? '/', '.kube', 'config')];
  const paths = choice.kubeconfig ? [choice.kubeconfig] : [...new Set(listed)].filter((path) => existsSync(path));
  if (paths.length === 0)
    throw new UsageError(`There is no kubeconfig at ${listed.join(' or ')}. Give --kubeconfig or set KUBECONFIG.`);
  const files = paths.map((path) => parseKubeconfig(readTextFile(path, 'kubeconfig', kubeconfigLimitMiB), path));
  const connection = choose(files, choice.context, paths.join(delimiter), env);
  const { cluster, user, origin } = connection;
  const missing = [
    cluster['certificate-authority'],
    user['client-certificate'],
    user['client-key'],
    user.tokenFile,
  ].find((path) => path && !existsSync(path));
  if (missing) throw new UsageError(`The ${origin} uses ${missing}, and there is no such file.`);
  return connection;
}

/** For a kubeconfig that someone else wrote: it may not run programs or read local files. */
export function resolveUntrustedKubeconfig(text: string, origin: string, env = process.env): Connection {
  const connection = choose([parseKubeconfig(text, origin)], undefined, origin, env);
  const keys = Object.entries({ ...connection.cluster, ...connection.user }).flatMap(([key, value]) =>
    value ? [key] : [],
  );
  const local = ['exec', 'auth-provider', 'tokenFile', 'certificate-authority', 'client-certificate', 'client-key'];
  const refused = local.filter((key) => keys.includes(key));
  if (refused.length > 0)
    throw new UsageError(`${origin} uses ${refused.join(', ')}, but may not run programs or read local files.`);
  return connection;
}

function parseKubeconfig(text: string, path: string): KubeconfigFile {
  const document = parseDocument(text, { uniqueKeys: false, merge: true });
  // The parser's own message would quote the line, which may hold a key.
  const [fault] = document.errors;
  if (fault)
    throw new UsageError(`${path}:${fault.linePos?.[0].line}: not valid YAML (${fault.code}).${pastingHint(text)}`);
  const dropBlanks = (key: unknown, value: unknown): unknown =>
    value === null || (value === '' && !/^\d+$/.test(String(key))) ? undefined : value;
  const parsed = fileSchema.safeParse(document.toJS({ reviver: dropBlanks }) ?? {});
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new UsageError(
      `${path} is not a kubeconfig: ${issue?.path.join('.') || 'the top level'}: ${issue?.message}.`,
    );
  }
  for (const list of ['clusters', 'users', 'contexts'] as const) {
    const twice = parsed.data[list]
      .map((entry) => entry.name)
      .find((entry, index, all) => all.indexOf(entry) !== index);
    if (twice) throw new UsageError(`${path} has two ${list} named "${twice}", which oc refuses too.`);
  }
  return { ...parsed.data, folder: dirname(resolve(path)) };
}

function choose(
  files: KubeconfigFile[],
  wanted: string | undefined,
  origin: string,
  env: NodeJS.ProcessEnv,
): Connection {
  /** The first file to define a name wins, whole. */
  const first = <Entry extends { name: string }>(
    what: string,
    entryName: string,
    entries: (file: KubeconfigFile) => Entry[],
  ): Entry & { at: (path?: string) => string | undefined } => {
    for (const file of files) {
      const entry = entries(file).find((candidate) => candidate.name === entryName);
      if (entry) return { ...entry, at: (path) => path && resolve(file.folder, path) };
    }
    const names = files.flatMap(entries).map((entry) => entry.name);
    throw new UsageError(`${origin} has no ${what} "${entryName}".${didYouMean(entryName, names)}`);
  };

  const contextName = wanted ?? files.find((file) => file['current-context'])?.['current-context'];
  if (!contextName) throw new UsageError(`${origin} has no current context. Name one with --context.`);
  const { context } = first('context', contextName, (file) => file.contexts);
  const { cluster, at: byCluster } = first('cluster', context.cluster ?? '', (file) => file.clusters);
  const { user, at: byUser } = context.user
    ? first('user', context.user, (file) => file.users)
    : { user: userSchema.parse({}), at: byCluster };

  const server = (
    /:\/\//.test(cluster.server ?? '') ? (cluster.server ?? '') : `https://${cluster.server ?? ''}`
  ).replace(/\/+$/, '');
  if (!/^https?:\/\/./.test(server) || !URL.canParse(server))
    throw new UsageError(`${origin}: the cluster "${context.cluster}" has no valid server.`);
  if (
    cluster['insecure-skip-tls-verify'] &&
    (cluster['certificate-authority'] || cluster['certificate-authority-data'])
  ) {
    throw new UsageError(
      `${origin}: the cluster "${context.cluster}" has both a certificate authority and insecure-skip-tls-verify, which oc refuses too.`,
    );
  }
  const proxy = cluster['proxy-url'] ?? proxyFromEnvironment(server, env);
  if (proxy && !(/^(https?|socks5h?):\/\//.test(proxy) && URL.canParse(proxy)))
    throw new UsageError(`The proxy for ${server} is not an http, https or socks5 URL.`);
  [
    user.token,
    user.password,
    user['client-key-data'],
    ...Object.entries(user['auth-provider']?.config ?? {}).flatMap(([key, value]) =>
      /token|secret/.test(key) ? [value] : [],
    ),
  ].forEach(keepSecret);

  const { exec } = user;
  if (exec && !(exec.command && exec.apiVersion))
    throw new UsageError(`${origin}: the exec plugin of the user "${context.user}" needs a command and an apiVersion.`);
  return {
    origin: `context ${contextName} of ${origin}`,
    cluster: {
      ...cluster,
      server,
      'proxy-url': proxy,
      'certificate-authority': byCluster(cluster['certificate-authority']),
    },
    user: {
      ...user,
      // Versions of oc disagree on which of the two wins, so only one is passed on.
      token: user.tokenFile ? undefined : user.token,
      tokenFile: byUser(user.tokenFile),
      'client-certificate': byUser(user['client-certificate']),
      'client-key': byUser(user['client-key']),
      exec: exec?.command.includes('/') ? { ...exec, command: byUser(exec.command) ?? '' } : exec,
    },
  };
}

/** A whole kubeconfig that holds this connection and nothing else. */
export function toKubeconfig({ cluster, user }: Pick<Connection, 'cluster' | 'user'>, namespace = 'default'): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'reverify',
    contexts: [{ name: 'reverify', context: { cluster: 'reverify', user: 'reverify', namespace } }],
    clusters: [{ name: 'reverify', cluster }],
    users: [{ name: 'reverify', user }],
  });
}
