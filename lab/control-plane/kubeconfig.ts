import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { Api, type Credentials } from '../api/client.ts';

export function contextName(cluster: string): string {
  return `reverify-lab-${cluster}`;
}

export function kubeconfigFor(name: string, server: string, { ca, cert, key }: Credentials): string {
  const user = `admin/${name}`;
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name: user, user: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) } }],
    contexts: [{ name: contextName(name), context: { cluster: name, user } }],
    'current-context': contextName(name),
  };
  return stringify(config, { lineWidth: 0 });
}

/** For a file that `kubeconfigFor` has made. */
export function apiFrom(kubeconfig: string): Api {
  type Fields = Record<'server' | `${'certificate-authority' | 'client-certificate' | 'client-key'}-data`, string>;
  const {
    clusters: [{ cluster }],
    users: [{ user }],
  } = parse(readFileSync(kubeconfig, 'utf8')) as { clusters: [{ cluster: Fields }]; users: [{ user: Fields }] };
  return new Api(cluster.server, {
    ca: atob(cluster['certificate-authority-data']),
    cert: atob(user['client-certificate-data']),
    key: atob(user['client-key-data']),
  });
}
