import { expect } from 'chai';
import MarkdownIt from 'markdown-it';
import { conclude } from '../../core/scenario/verdict.ts';
import { bugComment } from '../../reports/comment.ts';
import { check, hostile, kubeletCheck, run, step, t0 } from './samples.ts';

const commentOn = (...checks) => {
  const result = run({ checks });
  return bugComment(conclude(result).bugs[0]!, result);
};

describe('the bug comment', () => {
  it('gives verdict, build, steps, commands and evidence', () => {
    expect(commentOn(kubeletCheck(3)))
      .to.include('**Verified** on build 4.20.0-0.nightly-1')
      .and.include('Step 2: Wait for the rolling update (passed, 13m)')
      .and.include('# equivalent of an API call:\noc label mcp worker')
      .and.include('# ran:\noc debug node/ip-10-0-130-5')
      .and.include('reservedSystemCPUs: 0,2')
      .and.include('Note: The rollout took 22m.')
      .and.not.include('maxPods');
  });

  it('leads with the verdict, and expected beside actual', () => {
    const lead = (comment) => comment.split('\n\n').slice(1, 3).join('\n');
    expect(lead(commentOn(kubeletCheck(3)))).to.match(
      /^\*\*Verified\*\*.*\n```\nok: kubelet.conf reservedSystemCPUs\n {2}expected: 0,2\n {2}actual: {3}0,2\n```$/,
    );
    expect(lead(commentOn(kubeletCheck(3, 1)))).to.match(
      /^\*\*Failed verification\*\*.*\n```\nMISMATCH: .*\n {2}expected: 0,2\n {2}actual: {3}\(missing\)\n```$/,
    );
    expect(lead(commentOn(check({ status: 'broken', reason: 'Degraded.' })))).to.include('```\nDegraded.\n```');
  });

  it('serves as a new bug for a regression', () => {
    const trend = { standing: false, lastGoodBuild: 'b1', firstBadBuild: 'b2', flips: 1 };
    expect(commentOn({ ...kubeletCheck(3, 1), trend })).to.match(
      /build 4.20.0-0.nightly-1, in 14m. New: last good build b1[^]*Steps to reproduce[^]*oc label[^]*Actual results[^]*CPUs: \(missing\)[^]*Expected results[^]*CPUs: 0,2/,
    );
    expect(commentOn(kubeletCheck(3))).not.to.include('Actual results');
  });

  it('leaves out cleanup and repeated reads, but no write and no look after a change', () => {
    const [ran, wait] = [(text) => ({ origin: 'ran', text }), { origin: 'equivalent', text: 'oc get nodes' }];
    const [look, write] = [ran('oc get quota q'), ran('oc scale x')];
    const steps = [
      step('One', { commands: [look, wait, look, write] }),
      step('Two', { commands: [wait, look, write] }),
      step('Clean up what was shared', { role: 'cleanup', commands: [ran('oc delete mcp p')] }),
      step('Clean up', { role: 'cleanup', commands: [ran('oc delete quota q')] }),
    ];
    const comment = commentOn(check({ steps }));
    expect(comment.match(/^oc .*/gm)).to.deep.equal([look, wait, write, look, write].map(({ text }) => text));
    expect(comment).not.to.include('Clean up');
  });

  it("keeps a spec's own step that is called Clean up", () => {
    const steps = [step('Clean up', { commands: [{ origin: 'ran', text: 'oc delete pod p -n n' }] })];
    expect(commentOn(check({ steps })))
      .to.include('Step 1: Clean up')
      .and.include('oc delete pod p');
  });

  it('gives the commands in the order in which they ran, however many and long, before any evidence is kept', () => {
    const at = (afterMs, text) => ({ origin: 'ran', text, atMs: t0 + afterMs });
    const many = Array.from({ length: 20 }, (_, nth) =>
      at(1, `oc create ${nth} ${nth === 5 ? 'x'.repeat(9000) : ''}`.trim()),
    );
    const [before, between, last, after] = [
      at(0, 'oc new'),
      at(15, 'oc label'),
      at(21, 'oc scale'),
      at(30, 'oc patch'),
    ];
    const steps = [step('One', { commands: many }), step('Two', { startMs: t0 + 20, commands: [last] })];
    const comment = commentOn(check({ commands: [before, between, after], steps }));
    expect(comment.match(/^oc .*/gm)).to.deep.equal([before, ...many, between, last, after].map(({ text }) => text));
    expect(comment).not.to.include('Left out');
  });

  it('says so if a command that changes something is left out', () => {
    expect(commentOn(kubeletCheck(250))).to.match(/Left out here: 24\d commands\. .*"All commands"/);
  });

  it('shows what the deciding step read, also if it was read before', () => {
    const commands = [{ origin: 'equivalent', text: 'oc get quota q -o yaml', output: 'status:\n  used: 0\rreboot' }];
    const comment = commentOn(
      check({ caughtBy: 'Two', steps: ['One', 'Two'].map((name) => step(name, { commands })) }),
    );
    const [, one, two] = comment.split(/^Step /m);
    expect(one).to.include('oc get quota').and.not.include('used');
    expect(two).to.include('oc get quota q -o yaml\n#   status:\n#     used: 0\n#   reboot\n');
  });

  it('shows the output of the step before, if the deciding step only judges it', () => {
    const commands = [
      { origin: 'equivalent', text: 'oc get quota q -o yaml', output: 'used: 0' },
      { origin: 'ran', text: 'oc logs p' },
    ];
    const attachments = [{ name: 'Output', mediaType: 'text/plain', content: 'a\nmiddle\nz', excerpt: 'a\n…\nz' }];
    const steps = [step('Read', { commands, attachments }), step('Judge')];
    expect(commentOn(check({ caughtBy: 'Judge', steps })))
      .to.include('used: 0')
      .and.include('middle');
    expect(commentOn(check({ steps }))).not.to.match(/used: 0|middle/);
  });

  it('keeps the one failing node of 250 and stays short', () => {
    const comment = commentOn(kubeletCheck(250, 100));
    expect(comment).to.include('Step 3.101: ip-10-0-164-103.ec2.internal (failed').and.include('actual:   (missing)');
    expect(comment).to.include('243 more passed steps');
    expect(comment.length).to.be.below(3000);
  });

  it('fits a bug tracker whatever was recorded, failures first', () => {
    const long = 'x'.repeat(400).concat('\n').repeat(200);
    const many = Array.from({ length: 150 }, (_, nth) => check({ title: `${nth}`, status: 'broken', reason: long }));
    const comment = commentOn(...many, check({ status: 'failed', reason: 'the culprit' }));
    expect(comment.length).to.be.at.most(30_000);
    expect(comment).to.include('the culprit').and.include('does not fit');
    expect(comment.match(/^```$/gm)!.length % 2).to.equal(0);
  });

  it('keeps text from the cluster as text', () => {
    const findings = {
      notes: [hostile],
      commands: [{ origin: 'ran', text: hostile }],
      comparisons: [{ subject: hostile, expected: hostile, actual: hostile, holds: false }],
      attachments: [{ name: hostile, mediaType: 'text/plain', content: hostile, excerpt: hostile }],
    };
    const comment = commentOn(check({ status: 'failed', reason: hostile, steps: [step(hostile, findings)] }));
    const html = new MarkdownIt({ html: true }).render(comment);
    expect(html).not.to.match(/<img|<\/script|<h1|<em>|href="http:\/\/b/);
    expect(html.match(/<pre>/g)).to.have.length(6);
    expect(html.match(/&amp;lt; &amp;amp;/g)).to.have.length(16);
    expect(comment).not.to.include('\u001b');
  });
});
