import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { tmpdir } from 'node:os';
import { expect } from 'chai';
import { execa } from 'execa';
import { installerSource } from '../../../helpers/installer/index.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { writeUpiGuide } from '../../../lab/operators/machine-api/upi-guide.ts';
import { cleanEnv, scratch } from '../../support/cli.ts';
import { inScope, rejection } from '../../support/scope.ts';

function read(installer: string, installerFetch = '15s') {
  return inScope({ installer, deadlines: { installerFetch } }, async ({ settings, findings }) => {
    const { guide } = await (await installerSource().meet({ settings, costs() {} } as any)).readUpiGuide();
    return { isFixed: !guide.text.includes('oc edit'), findings };
  });
}

describe('the installer from a git URL', () => {
  const repository = scratch();
  const env = { ...cleanEnv(), GIT_CONFIG_NOSYSTEM: '1' };
  const git = async (...args: string[]) =>
    (
      await execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@t.test', ...args], {
        cwd: repository,
        env,
        extendEnv: false,
      })
    ).stdout;
  let server: Server | undefined;
  async function serve(listener: RequestListener): Promise<string> {
    server = createServer(listener);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as any).port}`;
  }

  before(async () => {
    await git('init', '--initial-branch=main');
    await git('config', 'uploadpack.allowFilter', 'true');
    await git('commit', '--allow-empty', '-m', 'empty');
    await git('branch', 'empty');
    for (const beforeFix of [true, false]) {
      writeUpiGuide(repository, { beforeFix });
      await git('add', '.');
      await git('commit', '-m', 'guide');
      if (beforeFix) await git('tag', '-m', 'old', 'old');
    }
  });

  afterEach(() => {
    server?.close().closeAllConnections();
    server = undefined;
    expect(readdirSync(tmpdir()).filter((name) => name.startsWith(`reverify-oc-${process.pid}-`))).to.eql([]);
  });

  it('is read at the default branch, a tag or a commit, and the report says which commit', async () => {
    const old = await git('rev-parse', 'old^{commit}');
    expect((await read(`file://${repository}`)).isFixed).to.equal(true);
    expect((await read(`file://${repository}#${old}`)).isFixed).to.equal(false);
    const { isFixed, findings } = await read(`file://${repository}#old`);
    expect(isFixed).to.equal(false);
    expect(findings.notes.join()).to.include(`at old, commit ${old}`);
  });

  for (const [tail, reason] of [
    ['#nowhere', 'nowhere'],
    ['#empty', 'install_upi.md'],
    ['/missing', 'missing'],
  ]) {
    it(`is broken at ${tail}`, async () => {
      const error = await rejection(read(`file://${repository}${tail}`));
      expect(statusOf(error)).to.equal('broken');
      expect(error.message).to.include('Cannot read the installer').and.include(reason);
    });
  }

  it('sends the credentials in the URL to its server, and shows them nowhere', async () => {
    const logins: string[] = [];
    let processes = '';
    const host = await serve(async ({ headers }, response) => {
      if (headers.authorization) logins.push(atob(headers.authorization.slice('Basic '.length)));
      processes += (await execa('ps', ['-A', '-ww', '-o', 'args='])).stdout
        .split('\n')
        .filter((line) => line.includes(host))
        .join();
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    });
    const error = await rejection(read(`http://robot:s3cret-value@${host}/installer.git#main`));
    expect(logins).to.include('robot:s3cret-value');
    expect(error.message).to.include(`http://${host}/installer.git at main`).and.not.include('s3cret');
    expect(processes).to.include('installer.git').and.not.include('s3cret');
  });

  it('does not ask for credentials that it lacks', async () => {
    const host = await serve((_, response) =>
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end(),
    );
    expect((await rejection(read(`http://${host}/installer.git`))).message).to.include('terminal prompts disabled');
  });

  it('gives up on a silent server at its deadline', async () => {
    const host = await serve(() => undefined);
    const error = await rejection(read(`http://${host}/installer.git`, '1s'));
    expect(statusOf(error)).to.equal('broken');
    expect(error.message).to.include('no answer within 1s (deadlines.installerFetch)');
  });
});
