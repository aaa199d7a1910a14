// How oc reads its arguments.

export interface Flag {
  name: string;
  value?: string;
  /** The indexes of its words. */
  at: number[];
}

/** The flags whose value may be the next word, as far as that could be mistaken for a verb or a name. */
const takesValue =
  /^(-[nolfpckLz]|--(namespace|output|selector|filename|patch|container|shell|type|as|as-group|raw|for|timeout|image|replicas|field-selector|sort-by|template|subresource|request-timeout|loglevel|from-literal|port|name|hard|role|clusterrole|user|serviceaccount|description|display-name))$/;

export interface CommandLine {
  positionals: string[];
  flags: Flag[];
  /** How many words are oc's own. The command for a pod or node follows `--`, or for `rsh` the pod's name. */
  ownWords: number;
}

export function readCommandLine(words: string[]): CommandLine {
  const positionals: string[] = [];
  const flags: Flag[] = [];
  let at = 0;
  for (; at < words.length && words[at] !== '--'; at++) {
    const [verb] = positionals;
    if (verb === 'rsh' && positionals.length === 2) break;
    const word = words[at] ?? '';
    const [, long, short, attached] = /^(?:(--[^=]+)|(-[a-zA-Z]))=?(.+)?$/s.exec(word) ?? [];
    const name = long ?? short;
    const isSwitch = !takesValue.test(word) || (verb === 'logs' && /^-[fp]$/.test(word));
    if (!name) positionals.push(word);
    else if (isSwitch) flags.push({ name, value: attached, at: [at] });
    else flags.push({ name, value: words[at + 1], at: [at, ++at] });
  }
  return { positionals, flags, ownWords: at };
}
