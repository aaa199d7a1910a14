import { expect } from 'chai';
import { lacksFix, problemWithFixedIn } from '../../../core/run/fixed-in.ts';

describe('fixedIn', () => {
  const lacking = (fixedIn: string[], versions: string[]) =>
    versions.filter((version) => lacksFix({ version, release: /^[1-9]\d*\.\d+/.exec(version)?.[0] }, fixedIn));

  it('goes by the entry of the minor, or else by the newest', () => {
    const have = ['4.16.9', '4.16.10', '4.16.9-multi', '4.17.0-rc.1', '4.9.28+abc', '4.18.0', '5.0.0', '0.0.1-0.test'];
    const lack = ['4.16.8', '4.16.0-rc.9', '4.16.0-ec.1', '4.15.40', '4.10.0', '4.9.3', '3.11.219'];
    expect(lacking(['4.16.9', '4.17', '4.9.28'], [...have, ...lack])).to.deep.equal(lack);
  });

  it('takes a nightly or CI build for the tip of its own minor', () => {
    const have = ['nightly', 'nightly-arm64', 'ci', 'ci.test', 'test', 'konflux-nightly'].map(
      (stream) => `4.16.0-0.${stream}-2026-06-01-000000`,
    );
    const lack = ['4.15.0-0.nightly-2026-06-01-000000', '4.16.0-0.okd-2024-06-01-000000'];
    expect(lacking(['4.16.9'], [...have, ...lack])).to.deep.equal(lack);
  });

  it('refuses what it could misread', () => {
    for (const wrong of [
      4.1,
      null,
      '',
      [],
      '4',
      '4.16.z',
      '4.07',
      '4.17, 4.16.9',
      ['4.17', ['4.16']],
      '4.16.0-0.nightly',
    ])
      expect(problemWithFixedIn(wrong), JSON.stringify(wrong)).to.include('must be a release');
    expect(problemWithFixedIn(['4.16', '4.16.9'])).to.include('two entries for 4.16');
    expect(problemWithFixedIn(['4.10', '4.1.0'])).to.equal(undefined);
  });
});
