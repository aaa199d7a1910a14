import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import os, { tmpdir } from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import { expect } from 'chai';
import { execa } from 'execa';
import { create } from 'tar';
import { Children } from '../../lab/lifecycle/processes.ts';
import { checkProgramSource, obtainPrograms } from '../../lab/programs/index.ts';
import { pinsOf } from '../../lab/programs/pins.ts';

describe("the lab's programs", () => {
  let root: string;
  let server: Server;
  let served: Map<string, Buffer | string>;
  let requests: string[];
  let env: NodeJS.ProcessEnv;

  function write(file: string, text: string) {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text, { mode: 0o755 });
  }

  function obtain(progress = (_line: string): unknown => _line) {
    return obtainPrograms('1.34.3', env, { children: new Children(root), progress, fail() {}, onStop() {} });
  }

  beforeEach(async () => {
    root = mkdtempSync(path.join(tmpdir(), 'reverify-test-'));
    served = new Map();
    requests = [];
    for (const { programs, releases } of pinsOf('1.34.3')) {
      for (const { url, checksumUrl } of releases) {
        const name = path.basename(url);
        const packed = name.endsWith('.tar.gz');
        write(`release/${programs[0]}`, `I am ${programs[0]}`);
        const body = packed ? create({ cwd: root, gzip: true, sync: true }, ['release']).read()! : `I am ${name}`;
        const sum = createHash('sha256').update(body).digest('hex');
        served.set(url, body).set(checksumUrl, packed ? `${'0'.repeat(64)}  other.zip\n${sum}  ${name}\n` : sum);
      }
    }
    server = createServer((request, response) => {
      const body = served.get(`https:/${request.url}`);
      requests.push(request.url!);
      response.writeHead(body ? 200 : 404).end(body);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    env = {
      PATH: path.join(root, 'path'),
      HOME: root,
      REVERIFY_LAB_MIRROR: `http://127.0.0.1:${(server.address() as any).port}`,
    };
  });

  afterEach(() => {
    mock.restoreAll();
    server.close().closeAllConnections();
    rmSync(root, { recursive: true });
  });

  it("downloads the makers' releases once, with progress", async () => {
    const lines: string[] = [];
    const programs = await obtain((line) => lines.push(line));
    for (const [name, file] of Object.entries(programs)) expect(readFileSync(file, 'utf8')).to.equal(`I am ${name}`);
    expect(programs.oc).to.include(path.join(root, '.cache/reverify/openshift-cli-4.20.2'));
    expect(lines.join()).to.include('Fetching etcd 3.4.16');
    requests = [];
    expect(await obtain()).to.deep.equal(programs);
    expect(requests).to.deep.equal([]);
  });

  it('fetches each file once when several processes ask together', async () => {
    const script = `
      const { obtainPrograms } = await import(${JSON.stringify(import.meta.resolve('../../lab/programs/index.ts'))});
      await obtainPrograms('1.34.3', process.env, { progress() {} });`;
    const args = ['--import', import.meta.resolve('tsx'), '--input-type=module', '-e', script];
    await Promise.all([1, 2, 3].map(() => execa(process.execPath, args, { env, extendEnv: false })));
    expect(requests).to.have.length(served.size);
    expect(readdirSync(path.join(root, '.cache/reverify'))).to.have.length(3);
  });

  it('keeps nothing of a download whose checksum is wrong', async () => {
    served.set(pinsOf('1.34.3')[0].releases[1].url, 'tampered');
    const error = await obtain().catch((error) => error);
    expect(error.message).to.match(/kube-controller-manager has checksum \w{64}, but its maker published \w{64}/);
    expect(readdirSync(path.join(root, '.cache/reverify'))).to.deep.equal([]);
  });

  it('prefers micromamba, on conda-forge alone, and reports its failure', async () => {
    write('path/micromamba', '#!/bin/sh\necho "cannot solve: $*"; exit 1\n');
    const error = await obtain().catch((error) => error);
    expect(error.message).to.match(
      /cannot solve: .* --override-channels --channel conda-forge kubernetes-server=1.34.3/,
    );
    expect(error.message).to.include('Take micromamba off the PATH').and.include('Set REVERIFY_LAB_PROGRAMS');
    expect(requests).to.deep.equal([]);
  });

  it('gives the cause of a download that breaks off, and the other ways to supply the programs', async () => {
    server.removeAllListeners('request').on('request', (_, response) => {
      response.writeHead(200, { 'content-length': 100 }).write('half', () => response.destroy());
    });
    const [cause, ...advice] = (await obtain().catch((error) => error)).message.split('\n');
    expect(cause).to.match(/^Cannot download http:.*kube-apiserver.sha256: other side closed$/);
    for (const way of ['_PROGRAMS to a folder with kube-apiserver', 'etcd 3.4.16', '_CACHE', '_MIRROR', 'micromamba']) {
      expect(advice.join()).to.include(way);
    }
  });

  it('keeps its cache among the temporary files for a user id with no home', async () => {
    delete env.HOME;
    mock.method(os, 'homedir', () => {
      throw new Error('uv_os_homedir returned ENOENT');
    });
    mock.method(os, 'tmpdir', () => root);
    write('path/micromamba', '#!/bin/sh\necho "home is $HOME"; exit 1\n');
    const error = await obtain().catch((error) => error);
    expect(error.message).to.include(`home is ${path.join(root, `reverify-cache-${process.getuid!()}`)}`);
  });

  it("takes them from a named folder, a release's own first, and says what that lacks", async () => {
    env.REVERIFY_LAB_PROGRAMS = path.join(root, 'own');
    for (const name of ['kube-apiserver', '1.34.3/kube-apiserver', 'kube-scheduler', 'oc']) write(`own/${name}`, '');
    expect(() => checkProgramSource('1.34.3', env)).to.throw(
      /lacks kube-controller-manager, etcd\..*Unset REVERIFY_LAB_PROGRAMS/s,
    );
    for (const name of ['kube-controller-manager', 'etcd']) write(`own/${name}`, '');
    expect(await obtain()).to.include({
      'kube-apiserver': path.join(root, 'own/1.34.3/kube-apiserver'),
      etcd: path.join(root, 'own/etcd'),
    });
  });
});
