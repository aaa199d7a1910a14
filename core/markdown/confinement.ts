// Keeps the real oc to the check's folder and to the cluster. What is not known to do so is refused.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { readCommandLine } from '../cluster/oc/command-line.ts';
import { Inconclusive } from '../scenario/outcomes.ts';

/** The others start programs or plugins, listen on ports, or go to registries, git or LDAP. */
const commands = new RegExp(
  `^(${`annotate api-resources api-versions apply attach auth autoscale cancel-build certificate cluster-info cordon cp
    create debug delete describe diff drain events exec explain expose extract get help idle label logs new-project
    options patch policy process projects? replace rollback rollout rsh run sa scale secrets? serviceaccounts? set
    start-build status tag taint top uncordon version wait whoami config.(current-context|set-context|view)
    adm.(certificate|cordon|drain|groups.(new|add-users|remove-users)|inspect|must-gather|new-project|node-logs)
    adm.(policy|reboot-machine-config-pool|taint|top|uncordon|upgrade|wait-for-node-reboot|wait-for-stable-cluster)`
    .split(/\s+/)
    .join('|')})( |$)|^$`,
);

/** A kustomization or a repository may itself point anywhere. */
const indirect = /^(-k|--kustomize|--from-repo|--git-repository|--kuberc)$/;
/** Their values go to the cluster as they are. */
const textFlags = new RegExp(
  `^(-[pelLm]|--(${`raw path mount-path from-literal patch env param selector field-selector annotations? labels overrides
    overwrite all for source schedule description display-name docker-server non-resource-url get-url hostname rule`
    .split(/\s+/)
    .join('|')}))$`,
);

const switches =
  /^(-[itTq]+|--(stdin|tty|no-tty|quiet|command|rm|attach|as-root|keep-\w+|preserve-pod|one-container|help|version))$/;
const takesPath = /^(-[a-zA-Z]*[fo]|--(filename|from-(?!literal).*|.*(file|dir|cert|key)|to|template|output))$/;

function flagAndValue(word: string, before = ''): [flag: string | undefined, value: string] {
  // Switches may come before an f, as in -Rf.
  const [, flag, value = ''] =
    /^(--[^=]+|-[a-zA-Z]*?[fk](?=$|[=/.])|-[^pelLno-][a-zA-Z]*?[fk]|-.)=?(.*)$/s.exec(word) ?? [];
  if (flag) return [flag.replace(/^-[a-zA-Z]+(?=[fk]$)/, '-'), value];
  return [/^(--[^=]+|-[a-zA-Z]+)$/.test(before) ? flagAndValue(before)[0] : undefined, word];
}

/** The arguments with the shell's absolute paths made relative. `root` is the shell's `/` on disk, and `cwd` is in it. */
export function confined(args: string[], root: string, cwd: string): string[] {
  const { positionals, flags, ownWords } = readCommandLine(args);
  const [verb] = positionals;
  const refuse = (what: string): never => {
    throw new Inconclusive(`In a Markdown spec, oc may reach only the cluster and the check's folder. ${what}`);
  };
  if (!commands.test(positionals.join(' ')))
    refuse(`So it cannot run "oc ${positionals.slice(0, /^(adm|config)$/.test(verb ?? '') ? 2 : 1).join(' ')}".`);

  // Where oc might take the next word for a flag's value and this code might not, the two would see different commands.
  const commandEnd =
    verb === 'rsh' ? ownWords : args.indexOf(positionals[/^(adm|config)$/.test(verb ?? '') ? 1 : 0] ?? '');
  for (const { at } of flags) {
    const [index = 0] = at;
    const [word = '', next = ''] = args.slice(index);
    const isUnknown = at.length === 1 && /^[\w-]+$/.test(word) && !switches.test(word);
    const hidesValue = !word.includes('=') && takesPath.test(word) && verb !== 'logs' && /^-./.test(next);
    if (hidesValue || (isUnknown && (index < commandEnd || next === '--')))
      refuse(`Write ${word}=VALUE, or ${word}=true.`);
  }

  const inside = (path: string): string => {
    if (path.includes('://')) refuse(`${path} is a URL. Put its content in a block with file=NAME.`);
    const isAbsolute = path.startsWith('/');
    const real = join(isAbsolute ? root : cwd, path);
    const leaves = relative(root, real).split('/')[0] === '..';
    // The shell has a /tmp of its own, and may have made other folders.
    const isOwn =
      dirname(real) === root ? statSync(real, { throwIfNoEntry: false })?.isFile() : existsSync(dirname(real));
    if (leaves || (isAbsolute && (real === join(root, '/') || !isOwn))) refuse(`${path} is outside that folder.`);
    return isAbsolute ? relative(cwd, real) || '.' : path;
  };
  // After --, most commands still read their own arguments, but no flags.
  return args.map((word, at) => {
    const [flag, value] = at < ownWords ? flagAndValue(word, args[at - 1]) : [undefined, word];
    if (indirect.test(flag ?? '')) refuse(`So it cannot be given ${flag}.`);
    if (verb === 'cp' && !word.startsWith('-')) return /^[\w.-]+(\/[\w.-]+)?:/.test(word) ? word : inside(word);
    if (!flag || textFlags.test(flag)) return word;
    if (/^(-o|--output)$/.test(flag) && !/^[\w-]*file=/i.test(value)) return word;
    if (flag === '--template' && !args.some((other) => /(template|jsonpath|columns)-?file$/i.test(other))) return word;
    return word.slice(0, word.length - value.length) + value.replace(/[^=,"]+/g, inside);
  });
}
