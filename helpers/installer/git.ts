import { rm } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { execa } from 'execa';
import { quote } from 'shlex';
import { Inconclusive } from 'reverify';
import { currentScope, formatDuration, keepSecret, makePrivateFolder, recordCommand, redact } from 'reverify/domain';

export const fileLimitMiB = 4;

interface GitSource {
  /** Without credentials, so it may be shown. */
  url: string;
  ref: string;
  login?: { origin: string; username: string; password: string };
}

/** `URL#REF`. Without a ref, the default branch. */
export function parseGitSource(source: string): GitSource {
  // Taken out first and by the last @ before the path, since people paste passwords unescaped.
  const [, scheme, userinfo, rest] = /^(https?:\/\/)([^/]*)@(.*)$/is.exec(source) ?? [];
  const [username = '', ...password] = userinfo?.split(':').map((part) => unescape(part)) ?? [];
  // A name alone is a token.
  [userinfo, password.join(':') || username].forEach(keepSecret);

  const [url = '', ...fragment] = (scheme ? scheme + rest : source).split('#');
  const ref = fragment.join('#') || 'HEAD';
  if (/^https?:/i.test(url) && !URL.canParse(url))
    throw new Inconclusive('The installer URL is not valid. A / in a password is written %2F.');
  if (!/^\w[^\s:~^?*[\\]*$/.test(ref)) throw new Inconclusive(`"${ref}" is not a branch, a tag or a commit.`);
  const login = scheme ? { origin: new URL(url).origin, username, password: password.join(':') } : undefined;
  return { url, ref, login };
}

/** Fetches one commit without history and, where the server allows, only these files of it. */
export function fetchFiles(
  source: GitSource,
  files: string[],
): Promise<{ commit: string; texts: Map<string, string> }> {
  const scope = currentScope();
  const { url, ref } = source;
  const fetch = async (): ReturnType<typeof fetchFiles> => {
    const folder = await makePrivateFolder();
    try {
      const git = gitIn(folder, source);
      recordCommand('equivalent', `git fetch --depth=1 ${quote(url)} ${quote(ref)}`);
      await git('init', '--bare', '--template=');
      await git('remote', 'add', '--', 'origin', url);
      await git('fetch', '--quiet', '--no-auto-gc', '--no-tags', '--depth=1', '--filter=blob:none', 'origin', ref);
      const commit = await git('rev-parse', 'FETCH_HEAD^{commit}');
      const texts = new Map<string, string>();
      for (const file of files) texts.set(file, (await git('show', `${commit}:${file}`)).replace(/\r\n?/g, '\n'));
      return { commit, texts };
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  };
  return scope.finishFirst(fetch());
}

/** All commands of one fetch share its deadline. */
function gitIn(folder: string, { url, ref, login }: GitSource): (...args: string[]) => Promise<string> {
  const { signal, settings } = currentScope();
  const overdue = AbortSignal.timeout(settings.deadlines.installerFetch);
  const stop = AbortSignal.any([signal, overdue]);
  // Credentials go by the environment, to this server only: an argument would show in the process list.
  const helper = '!f() { printf "username=%s\\npassword=%s\\n" "$INSTALLER_USER" "$INSTALLER_PASSWORD"; }; f';
  const options = login ? ['-c', 'credential.helper=', '-c', `credential.${login.origin}.helper=${helper}`] : [];
  const env = {
    ...{ GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' },
    ...{ INSTALLER_USER: login?.username, INSTALLER_PASSWORD: login?.password },
  };

  return async (...args) => {
    // In a session of its own there is no terminal for ssh to ask on, and git can be ended with its helpers.
    const child = execa('git', [`--git-dir=${folder}`, ...options, ...args], {
      env,
      detached: true,
      stdin: 'ignore',
      maxBuffer: fileLimitMiB * 1024 * 1024,
      reject: false,
    });
    const kill = (): void => killGroup(child.pid);
    if (stop.aborted) kill();
    stop.addEventListener('abort', kill);
    const result = await child.finally(() => stop.removeEventListener('abort', kill));
    signal.throwIfAborted();
    if (!result.failed) return result.stdout;
    const cause = overdue.aborted
      ? `no answer within ${formatDuration(settings.deadlines.installerFetch)} (deadlines.installerFetch).`
      : result.isMaxBuffer
        ? `${args.at(-1)} is larger than ${fileLimitMiB} MiB.`
        : result.code
          ? `git cannot be run (${result.code}).`
          : redact(result.stderr.trim());
    throw new Inconclusive(`Cannot read the installer from ${url} at ${ref}: ${cause}`);
  };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
