interface Parts {
  front?: string;
  /** Further blocks of the set-up step. */
  files?: string;
  /** The lines of a console block. The first may be its `within=` or `during=`. */
  setUp?: string;
  verify?: string;
}

/** A Markdown spec with the steps "Set up" and "Verify: it". Lines lose the indent of the test's source. */
export function markdownSpec(id: string, { front = '', files = '', setUp, verify = '$ echo a\na' }: Parts) {
  const block = (lines: string) =>
    `\`\`\`console${/^\w+=/.test(lines) ? ' ' : '\n'}${lines.replace(/\n {6,}/g, '\n')}\n\`\`\`\n`;
  const head = `---\nid: ${id}\ntitle: A test\ncomponent: Tests\n${front}\n---\n`;
  return `${head}## Set up\n${files}\n${setUp ? block(setUp) : ''}## Verify: it\n${block(verify)}`;
}
