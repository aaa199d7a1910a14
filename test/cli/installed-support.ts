import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { root, scratch } from '../support/cli.ts';

/** A git repository with what a commit of the working tree would hold. */
export async function repositoryOfWorkingTree(): Promise<string> {
  const dir = scratch();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
  });
  for (const file of stdout.split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(dir, file));
  }
  const git = execa({ cwd: dir, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=test -c user.email=test@example.invalid commit --quiet --message snapshot`;
  return dir;
}

/** As variables, so that they also reach the install that npm runs inside a git dependency. */
export const npmEnv = {
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

export function npm(cwd: string, ...args: string[]) {
  return execa('npm', args, { cwd, env: npmEnv, stdin: 'ignore' });
}
