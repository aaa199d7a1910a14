// Masks the values of Secrets by their place in a command, since a very short one cannot be masked as a word.
import { isMap, isScalar, parseAllDocuments, visit } from 'yaml';
import { keepSecretsIn, keepSecretsInText } from '../../scenario/masking/learning.ts';
import { keepSecret, keepSecretsOf } from '../../scenario/redact.ts';

const mask = '[redacted]';
/** Parsing YAML takes kilobytes for each field. Secrets that pass through the API are known without it. */
const mostFieldsParsed = 5000;

export function keepSecretsInJson(json: string, plural?: string): void {
  let content: unknown;
  try {
    content = JSON.parse(json);
  } catch {
    // Protobuf, whose object the answer gives again in JSON.
  }
  keepSecretsIn(content, plural);
}

/** The text as it may be shown, should it hold manifests. */
export function withoutSecretValues(manifests: string): string {
  const hasSecret = /\bkind["']?: *["']?Secret\b/.test(manifests);
  if (!hasSecret || manifests.split(/[\n,]/, mostFieldsParsed).length === mostFieldsParsed) return manifests;
  const ranges: [number, number][] = [];
  for (const document of parseAllDocuments(manifests, { uniqueKeys: false, prettyErrors: false })) {
    visit(document, {
      Map(_key, map) {
        if (map.get('kind') !== 'Secret') return;
        keepSecretsOf(map.toJSON() as object);
        for (const values of [map.get('data'), map.get('stringData')].filter(isMap))
          for (const { value } of values.items)
            if (isScalar(value) && value.range) ranges.push([value.range[0], value.range[1]]);
      },
    });
  }
  return ranges
    .sort(([one], [other]) => other - one)
    .reduce(
      (text, [from, to]) =>
        text.slice(0, from) + text.slice(from, to).replace(/^[^]*?(\n?)$/, `"${mask}"$1`) + text.slice(to),
      manifests,
    );
}

/** The arguments as they may be shown. */
export function withoutSecretArguments(args: string[]): string[] {
  args.forEach(keepSecretsInText);
  if (!args.some((word) => /^secrets?(\/|$)/.test(word))) return args;
  return args.map((word, index) => {
    const flag = word.startsWith('--') ? word.split('=')[0] : args[index - 1];
    const isLiteral =
      flag === '--from-literal' || (args.includes('data') && !word.startsWith('-') && word.includes('='));
    if (word === flag || !(isLiteral || flag === '--docker-password')) {
      if (/^(-p|--patch)$/.test(flag ?? '')) keepSecretsInJson(word.replace(/^--patch=/, ''), 'secrets');
      return word;
    }
    const shown = new RegExp(`^(--[\\w-]+=)?${isLiteral ? '[^=]*=' : ''}`).exec(word)?.[0] ?? '';
    keepSecret(word.slice(shown.length));
    return shown + mask;
  });
}
