import { join } from 'node:path';
import { expect } from 'chai';
import { reverify, scratch, useUpstream } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { checkCount, expectAllVerified } from '../support/whole-suite.ts';

describe('the whole suite on the labs', function () {
  this.timeout(labStartMs + 15 * 60_000);

  it('is proven, check by check, against its bugs', async () => {
    const { exitCode, all } = await reverify(['prove']);
    expect([exitCode, all.includes(`${checkCount} of ${checkCount} checks are proven`)], all).to.deep.equal([0, true]);
  });

  describe('with the upstream CRDs', () => {
    const upstream = useUpstream();

    it('is verified too, with unknown fields refused', async () => {
      const out = scratch();
      const { all } = await reverify(['run', '--lab', '--crds', join(upstream, 'crds'), '--out', out]);
      expectAllVerified(out, all);
    });
  });
});
