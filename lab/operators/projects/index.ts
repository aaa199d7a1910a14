import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../../api/client.ts';
import type { Operator } from '../../extension.ts';
import { groups, projectServer } from './server.ts';

export default {
  profiles: 'all',
  async start({ api }) {
    // The API server names this Service in its TLS handshake, and other users of this machine cannot know the name.
    const service = { namespace: 'kube-system', name: `projects-${randomUUID()}` };
    const server = https.createServer(api.credentials, projectServer(api, `${service.name}.${service.namespace}.svc`));
    server.keepAliveTimeout = 0;
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const onLoopback = { type: 'ExternalName', externalName: '127.0.0.1' };
    await api.create({ apiVersion: 'v1', kind: 'Service', metadata: service, spec: onLoopback });
    const order = { groupPriorityMinimum: 9900, versionPriority: 15 };
    for (const group of Object.keys(groups))
      await api.create({
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: `v1.${group}` },
        spec: { group, version: 'v1', service: { ...service, port }, insecureSkipTLSVerify: true, ...order },
      });
    for (const group of Object.keys(groups))
      while (!(await api.request('GET', `/apis/${group}/v1`).catch(ignoring(404, 503)))) await sleep(20);
  },
} satisfies Operator;
