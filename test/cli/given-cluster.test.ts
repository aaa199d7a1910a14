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
  };

  it('is a kubeconfig or a settings file by its content', () => {
    for (const kubeconfig of ['clusters: []\ncurrent-context: a', '{"kind":"Config"}'].map(fileWith))
      expect(givenCluster('broken', kubeconfig, {}, env).flags).to.deep.equal({ kubeconfig });
    const config = fileWith('kubeconfig: theirs');
    expect(givenCluster('broken', config, {}, env).flags).to.deep.equal({ config });
  });

  it('takes neither its target nor leave to disrupt from the environment', () => {
    const config = fileWith('kubeconfig: theirs');
    const given = givenCluster('fixed', config, {}, env);
    expect(given.env).to.deep.equal(kept);
    expect(given.loaded.settings).to.include({ kubeconfig: join(dirname(config), 'theirs'), allowDisruption: false });
  });

  it('looks for a context alone in KUBECONFIG', () => {
    expect(givenCluster('fixed', fileWith('context: a'), {}, env).env).to.deep.equal({ ...kept, KUBECONFIG: '/mine' });
  });

  it('is refused unless it names a cluster', () => {
    for (const text of ['', 'pool: worker'])
      expect(() => givenCluster('fixed', fileWith(text), {}, env)).to.throw(/--fixed .* names no cluster/);
    expect(() => givenCluster('fixed', fileWith('just words'), {}, env)).to.throw(/key: value/);
    expect(() => givenCluster('fixed', '/no/such', {}, env)).to.throw(/Cannot read the --fixed file/);
  });
});
