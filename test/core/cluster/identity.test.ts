import { expect } from 'chai';
import { Api } from '../../../core/cluster/connection/api.ts';
import { identify, isOlderThan } from '../../../core/cluster/identity.ts';
import { MockApi } from '../../support/mock-api.ts';

describe("a cluster's release", () => {
  const fixes = ['4.7', '4.23', '5.0', '5.10'];
  const cases: [string, string | undefined, string[]][] = [
    ['0.0.1-0.test-2026-06-01-000000-ci-op-abc-latest', undefined, []],
    ['4.23.0-0.nightly-2026-06-01-000000', '4.23', ['5.0', '5.10']],
    ['5.0.0-ec.1', '5.0', ['5.10']],
    ['5.2.1', '5.2', ['5.10']],
    ['10.0.0', '10.0', []],
  ];
  for (const [version, release, lacks] of cases) {
    it(`is ${release ?? 'unknown'} for ${version}`, async () => {
      const mock = await MockApi.start();
      mock.answers['/apis/config.openshift.io/v1/clusterversions/version'] = {
        spec: {},
        status: { desired: { version } },
      };
      const connection = { cluster: { server: mock.url }, user: {}, origin: 'the test' };
      const identity = await identify(new Api(connection, { request: 20_000, apiOutage: 20_000 } as any)).finally(() =>
        mock.stop(),
      );
      expect(identity).to.include({ version, release });
      expect(fixes.filter((fix) => isOlderThan(identity, fix))).to.deep.equal(lacks);
    });
  }
});
