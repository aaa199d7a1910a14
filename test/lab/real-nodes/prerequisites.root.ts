import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { findCgroupLayout } from '../../../lab/nodes/real/cgroups.ts';
import { cleanEnv, root, scratch } from '../../support/cli.ts';

/** `lab up --nodes real`, started through a command that takes something away from it. */
async function refusal(wrapper: string[], flags: string[] = []): Promise<string> {
  const dir = join(scratch(), 'lab');
  const [program, ...args] = [...wrapper, process.execPath, join(root, 'cli/reverify.js')];
  const { exitCode, all } = await execa(program, [...args, 'lab', 'up', '--dir', dir, '--nodes', 'real', ...flags], {
    env: cleanEnv(),
    extendEnv: false,
    all: true,
    reject: false,
  });
  expect(exitCode, all).to.equal(2);
  expect(existsSync(dir)).to.equal(false);
  return all;
}

describe('what real nodes need', () => {
  it('is root', async () => {
    // In a user namespace with no mapping the process is nobody, and can still read this checkout.
    expect(await refusal(['unshare', '--user'])).to.match(/Real nodes need root, and this is user \d+\./);
  });

  it('is the right to make namespaces', async () => {
    const wrapper = ['setpriv', '--bounding-set=-sys_admin', '--inh-caps=-sys_admin'];
    expect(await refusal(wrapper)).to.include('CAP_SYS_ADMIN');
  });

  it('is every package, and those that are missing are named', async () => {
    const hide = 'for name in runc busybox; do mount --bind /dev/null "$(command -v $name)"; done; exec "$@"';
    const said = await refusal(['unshare', '--mount', 'sh', '-ec', hide, 'sh']);
    expect(said).to.include('Real nodes need runc, from the package runc.');
    expect(said).to.include('a statically linked busybox, from the package busybox-static.');
    expect(said).to.match(/apt-get install runc busybox-static$/m);
  });

  it('is the current era and the aws-upi profile', async () => {
    expect(await refusal([], ['--era', '4.3'])).to.include('Real nodes need era current, not 4.3.');
    expect(await refusal([], ['--profile', 'openstack'])).to.include('Real nodes need profile aws-upi, not openstack.');
  });

  describe('on a folder laid out like cgroup v2', () => {
    function layoutWith(subtreeControl: Record<string, string>) {
      const [proc, top] = [scratch(), scratch()];
      writeFileSync(join(proc, 'cgroup'), '0::/user.slice/session.scope\n');
      writeFileSync(join(proc, 'mountinfo'), `35 24 0:30 / ${top} rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n`);
      mkdirSync(join(top, 'user.slice/session.scope'), { recursive: true });
      for (const group of ['.', 'user.slice', 'user.slice/session.scope']) {
        writeFileSync(join(top, group, 'cgroup.subtree_control'), `${subtreeControl[group] ?? ''}\n`);
      }
      return { top, find: () => findCgroupLayout(proc) };
    }

    it('is the nearest group that hands down all four controllers', () => {
      const all = 'cpuset cpu io memory pids';
      const near = layoutWith({ '.': all, 'user.slice': all });
      expect(near.find()).to.deep.equal({ parents: [join(near.top, 'user.slice')], v1Hierarchies: [] });
      const far = layoutWith({ '.': all, 'user.slice': 'memory pids' });
      expect(far.find().parents).to.deep.equal([far.top]);
    });

    it('is told with the command that enables a missing controller', () => {
      const { top, find } = layoutWith({ '.': 'cpu memory pids' });
      expect(find).to.throw(`echo +cpuset > ${top}/cgroup.subtree_control`);
    });
  });
});
