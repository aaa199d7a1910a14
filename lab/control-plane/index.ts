import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api, type Credentials } from '../api/client.ts';
import type { Host } from '../lifecycle/host.ts';
import { logTail } from '../lifecycle/log-tail.ts';
import type { Programs } from '../programs/index.ts';
import { newAuthority, newSigningKey, type Authority } from './certificates.ts';
import {
  admissionConfig,
  apiServerFlags,
  controllerManagerFlags,
  egressConfig,
  etcdEnv,
  etcdFlags,
  schedulerFlags,
  type Flags,
} from './flags.ts';
import { kubeconfigFor } from './kubeconfig.ts';

export interface ApiServer {
  api: Api;
  authority: Authority;
  serving: Credentials;
  /** The text of an administrator's kubeconfig. */
  kubeconfig: string;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function answers(api: Api, urlPath: string): Promise<boolean> {
  const response = await api.open('GET', urlPath).catch(() => undefined);
  return response?.resume() !== undefined;
}

/** The real programs. All the lab's API servers share one etcd. */
export class ControlPlane {
  constructor(
    private readonly folder: string,
    private readonly kubernetes: string,
    private readonly programs: Programs,
    private readonly host: Host,
  ) {
    mkdirSync(folder);
    writeFileSync(path.join(folder, 'admission.json'), JSON.stringify(admissionConfig(kubernetes)));
    writeFileSync(path.join(folder, 'egress.json'), JSON.stringify(egressConfig));
  }

  async startEtcd(): Promise<void> {
    void this.run('etcd', etcdFlags).then(this.host.fail);
    // An API server that finds no socket backs off for a second.
    while (!existsSync(path.join(this.folder, 'etcd:2379'))) await sleep(10);
  }

  async startApiServer(
    cluster: 'target' | 'hub',
    contextName: string,
    { proxiedNodes = false } = {},
  ): Promise<ApiServer> {
    const authority = await newAuthority(`reverify-lab-${cluster}`);
    const admin = await authority.issue('O=system:masters, CN=system:admin');
    const serving = await authority.issue('CN=api.lab.test', [
      { type: 'ip', value: '127.0.0.1' },
      { type: 'dns', value: 'localhost' },
      { type: 'dns', value: 'api.lab.test' },
    ]);
    const save = (name: string, text: string): void => writeFileSync(path.join(this.folder, cluster, name), text);
    mkdirSync(path.join(this.folder, cluster));
    save('ca.crt', admin.ca);
    save('tokens.key', await newSigningKey());
    for (const [name, { cert, key }] of Object.entries({ admin, serving })) {
      save(`${name}.crt`, cert);
      save(`${name}.key`, key);
    }

    // Someone may take the port before the server does. Their certificate cannot pass for ours, so just try another.
    for (;;) {
      const port = await freePort();
      const api = new Api(`https://127.0.0.1:${port}`, admin);
      let death: Error | undefined;
      const flags = apiServerFlags(this.kubernetes, cluster, port);
      if (proxiedNodes) flags['egress-selector-config-file'] = 'egress.json';
      const ended = this.run('kube-apiserver', flags, `${cluster}-apiserver`);
      const died = ended.then((error) => void (death = error));
      while (!death && !(await Promise.race([answers(api, '/readyz'), died]))) await sleep(50);
      if (death?.message.includes('address already in use')) continue;
      if (death) throw death;
      void ended.then(this.host.fail);
      const kubeconfig = kubeconfigFor(contextName, api.url, admin);
      save('kubeconfig', kubeconfig);
      return { api, authority, serving, kubeconfig };
    }
  }

  /** Call once the CRDs are in: the garbage collector looks for new kinds only twice a minute. */
  startControllers(): void {
    void this.run('kube-controller-manager', controllerManagerFlags(this.kubernetes)).then(this.host.fail);
    void this.run('kube-scheduler', schedulerFlags(this.kubernetes)).then(this.host.fail);
  }

  /** Resolves, with the cause, only if the program ends. */
  private run(program: Exclude<keyof Programs, 'kubelet'>, flags: Flags, logName: string = program): Promise<Error> {
    const logFile = path.join(this.folder, `${logName}.log`);
    const log = openSync(logFile, 'w');
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    // None of the user's environment: no kubeconfig, proxy or ETCD_ variable applies here.
    const env = {
      GOGC: '200',
      HOME: this.folder,
      TMPDIR: this.folder,
      ...(program === 'etcd' && etcdEnv(process.arch)),
    };
    const child = this.host.children.spawn(this.programs[program], args, {
      cwd: this.folder,
      env,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    return new Promise((resolve) => {
      child.on('error', resolve);
      child.on('exit', (code, signal) =>
        resolve(new Error(`${program} ended (${signal ?? code}):\n${logTail(logFile)}`)),
      );
    });
  }
}
