import { execa } from 'execa';
import { z } from 'zod';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { keepSecret, redact } from '../../scenario/redact.ts';
import { readPem } from './tls.ts';
import type { Connection } from './kubeconfig.ts';

const answerSchema = z.object({
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export interface PluginCredential {
  user: Connection['user'];
  expiresAtMs: number;
}

/** The client library runs plugins for every request, without KUBERNETES_EXEC_INFO and without a time-out. */
export async function runExecPlugin(
  plugin: NonNullable<Connection['user']['exec']>,
  cluster: Connection['cluster'],
  timeoutMs: number,
): Promise<PluginCredential> {
  const spec = { interactive: false, cluster: plugin.provideClusterInfo ? clusterInfo(cluster) : undefined };
  const result = await execa(plugin.command, plugin.args ?? [], {
    env: {
      ...Object.fromEntries((plugin.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: plugin.apiVersion, kind: 'ExecCredential', spec }),
    },
    stdin: 'ignore',
    timeout: timeoutMs,
    reject: false,
  });
  // Neither the arguments nor the output are quoted: both may hold credentials.
  const culprit = `The credential plugin ${plugin.command}`;
  if (result.timedOut) throw new Inconclusive(`${culprit} did not answer within the request deadline.`);
  if (result.failed)
    throw new Inconclusive(
      `${culprit} failed (${result.code ?? `exit code ${result.exitCode}`}). ${redact(result.stderr).slice(-500)}`.trim(),
    );

  let status: z.output<typeof answerSchema>['status'];
  try {
    ({ status } = answerSchema.parse(JSON.parse(result.stdout)));
  } catch {
    throw new Inconclusive(`${culprit} did not print an ExecCredential.`);
  }
  [status.token, status.clientKeyData].forEach(keepSecret);
  const base64 = (pem?: string): string | undefined => pem && Buffer.from(pem).toString('base64');
  return {
    user: {
      token: status.token,
      'client-certificate-data': base64(status.clientCertificateData),
      'client-key-data': base64(status.clientKeyData),
    },
    expiresAtMs: status.expirationTimestamp ? Date.parse(status.expirationTimestamp) : Infinity,
  };
}

function clusterInfo({ extensions, 'certificate-authority': caFile, ...cluster }: Connection['cluster']): object {
  return {
    ...cluster,
    ...(caFile && { 'certificate-authority-data': readPem(caFile) }),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}
