import { stringify } from 'yaml';
import type { Credentials } from '../api/client.ts';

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
