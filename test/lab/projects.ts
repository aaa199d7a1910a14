import { copyFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { expect } from 'chai';
import type { Lab } from '../../lab/index.ts';
import { scratch } from '../support/cli.ts';
import { oc, ocJson } from '../support/lab.ts';
import { rejection } from '../support/scope.ts';

/** Tests for a lab that is running anyway. */
export function itServesProjects(lab: () => Lab): void {
  it('serves projects to oc', async () => {
    // A copy, since oc writes the project that it is in to its kubeconfig.
    const user = { oc: lab().oc, kubeconfig: join(scratch(), 'kubeconfig') };
    copyFileSync(lab().kubeconfig, user.kubeconfig);
    await oc(user, ['new-project', 'shop', '--description=Sells', '--display-name=The shop']);
    expect((await ocJson(user, ['get', 'namespace', 'shop'])).metadata.annotations).to.eql({
      'openshift.io/description': 'Sells',
      'openshift.io/display-name': 'The shop',
      'openshift.io/requester': 'system:admin',
    });
    expect(await oc(user, ['project', '-q'])).to.equal('shop');
    expect((await rejection(oc(user, ['new-project', 'shop']))).message).to.include('(AlreadyExists)');
    expect(await oc(user, ['project', 'default'])).to.include('Now using project "default"');
    expect(await oc(user, ['get', 'projects', '-o', 'name'])).to.include('project.project.openshift.io/shop');
    expect(await oc(user, ['get', 'project', 'shop'])).to.match(/^shop /m);
    await oc(user, ['delete', 'project', 'shop']);
    expect((await rejection(oc(user, ['get', 'namespace', 'shop']))).message).to.include('(NotFound)');
    expect((await rejection(oc(user, ['get', 'project', 'shop']))).message).to.include('(NotFound)');
  });

  it('serves projects only through the API server', async () => {
    const { port } = (await ocJson(lab(), ['get', 'apiservice', 'v1.project.openshift.io'])).spec.service;
    const url = `https://127.0.0.1:${port}/apis/project.openshift.io/v1/projects`;
    const status = await new Promise((resolve, reject) =>
      https
        .get(url, { rejectUnauthorized: false }, (answer) => resolve(answer.resume().statusCode))
        .on('error', reject),
    );
    expect(status).to.equal(403);
  });
}
