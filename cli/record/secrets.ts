// Masking knows neither a very short value nor what a filter has made of one. So `record` follows where they go.
import { readCommandLine } from '../../core/cluster/oc/command-line.ts';
import { withoutSecretValues } from '../../core/cluster/oc/secrets.ts';
import { filesWrittenBy, variablesSetBy } from '../../core/markdown/shell-syntax.ts';
import type { ShellResult } from '../../core/markdown/shell.ts';
import { redact } from '../../core/scenario/redact.ts';

const wordsIn = (text: string): string[] => text.match(/[\w.-]+/g) ?? [];

export class SecretTrail {
  /** The variables and files that may hold a part of a secret. */
  private readonly holders = new Set<string>();

  /** Whether the command's output may show a secret that masking would miss. Call it for each command, in order. */
  follow(text: string, { calls, stdout: printed }: ShellResult): boolean {
    let isSecret = wordsIn(text).some((word) => this.holders.has(word));
    for (const { args, stdout } of calls) {
      const { positionals, flags } = readCommandLine(args);
      const isOfSecrets = args.some((word) => /(^|[,/])secrets?($|[,/.])/i.test(word));
      const showsFields = flags.some(
        ({ name, value = '' }) => /^(-o|--output|--template|--raw)$/.test(name) && !/^(name|wide)$/.test(value),
      );
      const extracts = isOfSecrets && positionals[0] === 'extract';
      if (extracts) for (const file of wordsIn(stdout)) this.holders.add(file);
      const isFiltered = stdout !== printed && redact(stdout) !== stdout;
      isSecret ||= extracts || (isOfSecrets && showsFields) || isFiltered || withoutSecretValues(stdout) !== stdout;
    }
    if (isSecret) for (const name of [...variablesSetBy(text), ...filesWrittenBy(text)]) this.holders.add(name);
    return isSecret;
  }
}
