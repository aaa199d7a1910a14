// A spec is committed and shared, so no credential of the paste goes into it.
import { withoutSecretArguments, withoutSecretValues } from '../../core/cluster/oc/secrets.ts';
import { keepSecret, redact } from '../../core/scenario/redact.ts';
import type { Entry } from './read.ts';
import { scriptOf } from './script.ts';

const mask = '[redacted]';
const beforeSecret = [
  /\blogin\b.{0,300}? -p[ =]?|--[\w-]{0,20}(?:password|token|secret-key)[ =]|\bhtpasswd -\w*b.{0,200} /,
  /\bcurl\b.{0,300}? (?:-u|--user) [^:\s]{0,80}:|\b\w{0,40}(?:PASSWORD|PASSWD|TOKEN|SECRET|_KEY)=|"auth": ?/,
].map(({ source }) => source);
const typedSecret = new RegExp(`(${beforeSecret.join('|')})(?!"?[$-])('[^']*'|"[^"]*"|[^\\s'"\`();|&]+)`, 'g');
const printsSecret =
  /\b(extract .{0,200}secret|get .{0,200}secret.{0,200} (-o|--output|--template)(?! ?=?(name|wide))|(create |get-|new-)token|whoami (-t|--show-token))/;

function masked(text: string): string {
  const [, before = '', heredoc = text, after = ''] = /^([^\n]*<<[^\n]*\n)([^]*)(\n[^\n]*)$/.exec(text) ?? [];
  return (before + withoutSecretValues(heredoc) + after).replace(typedSecret, (_all, kept: string, value: string) => {
    keepSecret(value.replace(/^["']|["']$/g, ''));
    return kept + mask;
  });
}

/** In two passes, since a value may be shown before the line that tells that it is secret. */
export function maskSecrets(entries: Entry[]): void {
  const before = entries.map(({ text, output }) => text + output.join('\n'));
  for (const entry of entries) {
    for (const { args } of scriptOf(entry.is === 'command' ? entry.text : '').oc)
      withoutSecretArguments(args).forEach((shown, at) => {
        const value = shown === args[at] ? '' : (args[at]?.slice(shown.length - mask.length) ?? '');
        const typed = new RegExp(`(?<=[= ]['"]?)${value.replace(/\W/g, '\\$&')}(?=['"]?(\\s|$))`, 'g');
        if (/[^$]/.test(value)) entry.text = entry.text.replace(typed, mask);
      });
    const output = entry.output.join('\n');
    const isBare = printsSecret.test(entry.text) && !/^\s*"?kind"?: "?Secret\b|^(Error|error:)/m.test(output);
    entry.text = masked(entry.text);
    if (output)
      entry.output = (
        isBare
          ? output.replace(/^( *[\w.-]+:(?: |$))?(?!\.\.\.$)(.*)/gm, (all, key = '', value) =>
              value ? key + mask : all,
            )
          : masked(output)
      ).split('\n');
  }
  entries.forEach((entry, at) => {
    const [text, output] = [redact(entry.text), redact(entry.output.join('\n'))];
    Object.assign(entry, { text, output: output ? output.split('\n') : [], notes: entry.notes.map(redact) });
    if (text + output !== before[at])
      entry.notes.push('A secret is masked here. Use a made-up value, and change the real one.');
  });
}
