// Finds the Secrets that pass through oc, so that they are masked from then on.
import { isMap, isScalar, parseAllDocuments, visit } from 'yaml';
import { keepSecret, keepSecretsOf } from '../../scenario/redact.ts';
import { isRecord } from '../../settings/sources.ts';

const mask = '[redacted]';

/** In the JSON of a request or an answer about Secrets: one, a list, a table, a patch or a watch event. */
export function keepSecretsIn(json: string): void {
  const search = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    if (isRecord(value)) {
      keepSecretsOf(value);
      const [, map, key] = String(value.path).split('/');
      if (map && value.value !== undefined)
        keepSecretsOf({ [map]: key === undefined ? value.value : { [key]: value.value } });
    }
    Object.values(value).forEach(search);
  };
  try {
    search(JSON.parse(json));
  } catch {
    // Protobuf, whose Secret the answer gives again in JSON.
  }
}

/** Masks the Secrets among these manifests in place, since a very short value cannot be masked as a word. */
export function withoutSecretValues(manifests: string): string {
  if (!manifests.includes('Secret')) return manifests;
  const ranges: [number, number][] = [];
  for (const document of parseAllDocuments(manifests, { uniqueKeys: false })) {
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
  if (!args.some((word) => /^secrets?(\/|$)/.test(word))) return args;
  return args.map((word, index) => {
    const flag = word.startsWith('--') ? word.split('=')[0] : args[index - 1];
    const isLiteral =
      flag === '--from-literal' || (args.includes('data') && !word.startsWith('-') && word.includes('='));
    if (word === flag || !(isLiteral || flag === '--docker-password')) {
      if (/^(-p|--patch)$/.test(flag ?? '')) keepSecretsIn(word.replace(/^--patch=/, ''));
      return word;
    }
    const shown = new RegExp(`^(--[\\w-]+=)?${isLiteral ? '[^=]*=' : ''}`).exec(word)?.[0] ?? '';
    keepSecret(word.slice(shown.length));
    return shown + mask;
  });
}
