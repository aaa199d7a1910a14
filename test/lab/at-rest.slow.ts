// `prove` compares a lab with how it was when ready, so whatever the lab writes later would be blamed on a check.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect } from 'chai';
import { differences, releaseFor, snapshot, type Lab, type Snapshot } from '../../lab/index.ts';
import { Children } from '../../lab/lifecycle/processes.ts';
import { obtainPrograms } from '../../lab/programs/index.ts';
import { eventually, labStartMs, ocJson, startTestLab } from '../support/lab.ts';

describe('a lab whose controller manager publishes the CA late', () => {
  let root: string;
  let lab: Lab;
  let whenReady: Snapshot;

  before(async function () {
    this.timeout(labStartMs);
    root = mkdtempSync(path.join(tmpdir(), 'reverify-test-'));
    const host = { children: new Children(root), progress() {}, fail() {}, onStop() {} };
    const { 'kube-controller-manager': manager, ...others } = await obtainPrograms(
      releaseFor({}).kubernetes,
      process.env,
      host,
    );
    const programs = path.join(root, 'programs');
    mkdirSync(programs);
    for (const [name, file] of Object.entries(others)) if (file) symlinkSync(file, path.join(programs, name));
    const late = [
      '#!/bin/sh',
      `case "$1" in --version) exec '${manager}' --version ;; esac`,
      `'${manager}' --controllers=-root-ca-cert-publisher "$@" &`,
      '/bin/sleep 8; kill $!; wait',
      `exec '${manager}' "$@"`,
    ];
    writeFileSync(path.join(programs, 'kube-controller-manager'), late.join('\n'), { mode: 0o755 });

    const { env } = process;
    process.env = { ...env, REVERIFY_LAB_PROGRAMS: programs };
    lab = await startTestLab({ workers: 0 }).finally(() => (process.env = env));
    whenReady = await snapshot(lab);
  });

  after(async () => {
    await lab?.stop();
    rmSync(root, { recursive: true });
  });

  it("is ready only when each namespace has the cluster's CA", async () => {
    await eventually(async () => {
      const [namespaces, published] = await Promise.all([
        ocJson(lab, ['get', 'namespaces']),
        ocJson(lab, ['get', 'configmaps', '-A', '--field-selector=metadata.name=kube-root-ca.crt']),
      ]);
      expect(published.items).to.have.length(namespaces.items.length);
    });
    expect(differences(whenReady, await snapshot(lab))).to.deep.equal([]);
  });

  it('leaves the node controller no label to add', async () => {
    const { items } = await ocJson(lab, ['get', 'nodes', '--show-managed-fields']);
    expect(items).to.have.length(3);
    for (const { labels, managedFields } of items.map(({ metadata }) => metadata)) {
      expect(labels).to.include({ 'beta.kubernetes.io/os': 'linux', 'beta.kubernetes.io/arch': 'amd64' });
      const labellers = managedFields.filter(({ fieldsV1 }) => fieldsV1['f:metadata']?.['f:labels']);
      expect(labellers.map(({ manager }) => manager)).to.deep.equal(['reverify-lab']);
    }
  });
});
