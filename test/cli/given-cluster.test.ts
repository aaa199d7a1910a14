import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { givenCluster } from '../../cli/prove/given-cluster.ts';
import { scratch } from '../support/cli.ts';

function fileWith(text: string) {
  const file = join(scratch(), 'config');
  writeFileSync(file, text);
  return file;
}

describe('a cluster given to prove', () => {
  const kept = { PATH: '/bin', REVERIFY_OC: 'my-oc', REVERIFY_DEADLINES_REQUEST: '5s' };
  const env = {
    ...kept,
    KUBECONFIG: '/mine',
    REVERIFY_CONFIG: '/mine.yaml',
    REVERIFY_KUBECONFIG: '/mine',
    REVERIFY_CONTEXT: 'mine',
    REVERIFY_HUB_KUBECONFIG: '/my-hub',
    REVERIFY_ALLOW_DISRUPTION: 'true',
    REVERIFY_DISPOSABLE: 'true',
  };

  it('is a kubeconfig or a settings file by its content', async () => {
    for (const kubeconfig of ['clusters: []\ncurrent-context: a', '{"kind":"Config"}'].map(fileWith))
      expect((await givenCluster('broken', kubeconfig, {}, env)).flags).to.deep.equal({ kubeconfig });
    const config = fileWith('kubeconfig: theirs');
    expect((await givenCluster('broken', config, {}, env)).flags).to.deep.equal({ config });
  });

  it('takes neither its target nor leave to disrupt from the environment', async () => {
    const config = fileWith('kubeconfig: theirs');
    const given = await givenCluster('fixed', config, {}, env);
    expect(given.env).to.deep.equal(kept);
    expect(given.loaded.settings).to.include({ kubeconfig: join(dirname(config), 'theirs'), allowDisruption: false });
  });

  it('looks for a context alone in KUBECONFIG', async () => {
    expect((await givenCluster('fixed', fileWith('context: a'), {}, env)).env).to.deep.equal({
      ...kept,
      KUBECONFIG: '/mine',
    });
  });

  it('is refused unless it names a cluster', async () => {
    for (const text of ['', 'pool: worker'])
      expect(await givenCluster('fixed', fileWith(text), {}, env).catch(String)).to.match(
        /--fixed .* names no cluster/,
      );
    expect(await givenCluster('fixed', fileWith('just words'), {}, env).catch(String)).to.match(/key: value/);
    expect(await givenCluster('fixed', '/no/such', {}, env).catch(String)).to.match(/Cannot read the --fixed file/);
  });
});
