// Takes away what a terminal, a tracker or a manual has put around the text.
import MarkdownIt from 'markdown-it';
import stripAnsi from 'strip-ansi';

export interface Line {
  number: number;
  text: string;
  /** Goes up wherever a code block starts or ends, so it is odd inside one. */
  block: number;
  /** The cursor was moved in it, so the screen may have shown other text. */
  wasEdited: boolean;
}

const { utils } = new MarkdownIt();
const border =
  /((?:```|~~~)(?<=^[\s>]{0,12}(?:\d+\. |- )?...)[`~]*(?: ?[\w-]+$)?|`{3,9}$|^----$|\{(?:code|noformat)(?::[^}]{0,80})?\}|<\/?pre\b[^>]{0,80}>)/;
const tags = /<\/?(details|summary|code|b|strong|span)\b[^>]{0,80}>/g;

function asShown(raw: string): string {
  const shown: string[] = [];
  for (const character of stripAnsi(raw))
    if (character === '\b') shown.pop();
    else if (/[\p{Zs}\p{Zl}\p{Zp}]/u.test(character)) shown.push(' ');
    else if (/[^\p{Cc}\p{Cf}]|\t/u.test(character)) shown.push(character);
    // Emoji and some scripts are spelt with joiners.
    else if (/\P{ASCII}\p{Join_Control}/u.test(`${shown.at(-1)}${character}`)) shown.push(character);
  return shown.join('').trimEnd();
}

export function withoutMarkup(paste: string): Line[] {
  const lines: Line[] = [];
  let [opened, block, isListing] = ['', 0, false];
  // Bash returns the carriage after this escape, which makes no new line.
  for (const [at, raw] of paste.replaceAll('\x1b[?2004l\n', '').split('\n').entries()) {
    const wasEdited = raw.split('\x1b').some((piece, at) => at > 0 && /^\[\d*[A-DP@]/.test(piece));
    let text = '';
    const keep = (): void => {
      const isHtml = opened === '<' || (!opened && /^\s*<\/?(details|summary)\b/.test(text));
      if (isHtml) text = text.replace(tags, '').replace(/&#?\w+;/g, (entity) => utils.unescapeAll(entity));
      if (text.trim() || !raw.trim()) lines.push({ number: at + 1, text, block, wasEdited });
    };
    // One backtick at each end of several lines was meant as a fence.
    const shown = asShown(raw).replace(opened === '`' ? /^`$/ : /^`(?=[^`]{0,160}[$#] (oc|kubectl) [^`]*$)/, '```');
    for (const [index, piece] of shown.split(border).entries()) {
      const mark = index % 2 === 1 ? piece.charAt(0) : undefined;
      if (opened ? mark === opened : mark && (mark !== '-' || isListing)) {
        if (!/^[\s>]*$/.test(text)) keep();
        [text, opened, block] = ['', opened ? '' : (mark ?? ''), block + 1];
      } else text += piece;
    }
    isListing = !opened && /^\[source\b.*\]$/.test(shown);
    if (!isListing) keep();
  }
  return lines;
}
