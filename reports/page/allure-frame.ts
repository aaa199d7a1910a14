// Allure's page, made fit for a frame of its own. There its hotkeys, its styles and its content security policy hold
// for it alone, whatever our page is embedded in.
import { browserFile } from './browser-file.ts';
import { inlineJson } from './markup.ts';

/** Holds even if Allure or an attachment refers to something remote. */
export const offlinePolicy = `<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">`;

type Edit = [purpose: string, pattern: RegExp, replacement: string];

/** What Allure has no option for. Its version is pinned, and an edit that no longer applies is an error. */
const scriptEdits: Edit[] = [['route by the address in frame.js', /window\.location\.href/g, 'reverify.address.href']];

const pageEdits: Edit[] = [
  [
    'drop the analytics',
    /<script async src="https:\/\/www\.googletagmanager[^>]*><\/script>\s*<script>[^]*?<\/script>/,
    '',
  ],
  ['drop the base, which a frame cannot work out', /<script>\s*const \{ origin, pathname \}[^]*?<\/script>/, ''],
];

const bundleTag = /<script [^>]*?src="data:text\/javascript;base64,([^"]*)"[^>]*><\/script>/;

function edited(text: string, edits: Edit[]): string {
  return edits.reduce((sofar, [purpose, pattern, replacement]) => {
    if (sofar.search(pattern) < 0) throw new Error(`This version of Allure's page cannot be edited to ${purpose}.`);
    return sofar.replace(pattern, replacement);
  }, text);
}

export function allureFrame(page: string): string {
  const bundle = Buffer.from(bundleTag.exec(page)?.[1] ?? '', 'base64').toString();
  const script = `{ const script = document.createElement('script');
    script.text = ${inlineJson(edited(bundle, scriptEdits)).source};
    document.body.append(script); }`;
  const head = `${offlinePolicy}<style>${browserFile('frame.css')}</style>
    <script>${browserFile('frame.js')}</script>`;
  return (
    edited(page.replace(bundleTag, ''), pageEdits)
      .replace('<meta charset="utf-8">', (charset) => charset + head)
      // After the data, which Allure takes for missing if it starts first.
      .replace('</body>', () => `<script>${script}</script></body>`)
  );
}
