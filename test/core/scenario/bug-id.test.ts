import { expect } from 'chai';
import { canonicalBugId, trackerLink } from '../../../core/scenario/bug-id.ts';

describe('bug ids', () => {
  for (const [id, spellings] of Object.entries({
    'BZ-1779348': ['1779348', 'bz1779348', 'BZ 1779348', ' bz-1779348 '],
    'OCPBUGS-14399': ['ocpbugs14399', 'OCPBUGS-14399'],
    'K8S-83906': ['K8S-83906', 'k8s83906', 'k8s 83906'],
    'OCP4-12': ['ocp4-12'],
    'K-8': ['K8'],
  })) {
    it(`reads ${spellings.join(', ')} as ${id}`, () => {
      for (const spelling of spellings) expect(canonicalBugId(spelling)).to.equal(id);
    });
  }

  it('refuses what is not one', () => {
    for (const written of ['', 'K8S', 'K8S-', '8S-1', 'BZ17793A8', 'BZ-1-2', '../BZ-1']) {
      expect(() => canonicalBugId(written), written).to.throw('is not a bug id');
    }
  });

  it('links a Jira key to where the tracker is today', () => {
    expect(trackerLink('HIVE-2279')).to.equal('https://redhat.atlassian.net/browse/HIVE-2279');
  });

  it('links a K8S id to its pull request', () => {
    expect(trackerLink('K8S-83906')).to.equal('https://github.com/kubernetes/kubernetes/pull/83906');
  });
});
