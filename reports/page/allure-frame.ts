// Allure's page, made fit for a frame of its own. There its hotkeys, its styles and its content security policy hold
// for it alone, whatever our page is embedded in.
import { browserFile } from './browser-file.ts';
import { inlineJson } from './markup.ts';

/** Holds even if Allure or an attachment refers to something remote. */
export const offlinePolicy = `<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">`;

type Edit = [purpose: string, pattern: RegExp, replacement: string];

/** What Allure has no option for. Its version is pinned, and an edit that no longer applies is an error. */
const scriptEdits: Edit[] = [
  ['route by the address in frame.js', /window\.location\.href/g, 'reverify.address.href'],
  [
    'head a skip as one',
    /(`tr-color-\$\{(\w+)\}`\]\),children:\w+\?\?)(\w+\("error"\))/,
    '$1("skipped"===$2?"Why it was skipped":$3)',
  ],
  [
    'paint the expected value green and the actual one red, and say which is which',
    /className:(\w+)\.added\?([\w.$]+):\1\.removed\?([\w.$]+):""/,
    'className:$1.added?$3:$1.removed?$2:"","data-side":$1.added?"Actual":$1.removed?"Expected":void 0',
  ],
  [
    'label the value above a difference',
    /(\{className:[\w.$]+,)(children:\w+\}\),\(0,[\w.$]+\)\(\w+,\{\}\)\]\}\)\}\)\}\)\),\{\}\)\]\}\)\},)/,
    '$1"data-side":"Expected in full",$2',
  ],
  [
    'name the build under a bar of a trend',
    /\w+\("ticks\.history",\{timestamp:(\w+)\?\.timestamp\}\)/g,
    'reverifyBuilds[$1.id].replace(/^.{3,}(.{17})$$/,"…$$1")',
  ],
  ['make room for that name', /(bottom:\w+>0\?)60(:40)/, '$1 120$2'],
  [
    'name the build in the tooltip of a trend',
    /\w+\("tooltips\.history",\{timestamp:(\w+)\?\.timestamp\}\)/g,
    'reverifyBuilds[$1.id]',
  ],
  ["name the build in a check's history", /(\{historyTr:(\w+)\}=\w+,.{0,500}?\{date:)(\w+)\}/, '$1$2.build+", "+$3}'],
];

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

/** `builds` names the build of each point of the history, by the point's id. */
export function allureFrame(page: string, builds: Record<string, string>): string {
  const bundle = Buffer.from(bundleTag.exec(page)?.[1] ?? '', 'base64').toString();
  const script = `{ const script = document.createElement('script');
    script.text = ${inlineJson(edited(bundle, scriptEdits)).source};
    document.body.append(script); }`;
  const head = `${offlinePolicy}<style>${browserFile('frame.css')}</style>
    <script>window.reverifyBuilds = ${inlineJson(builds).source};${browserFile('frame.js')}</script>`;
  return (
    edited(page.replace(bundleTag, ''), pageEdits)
      .replace('<meta charset="utf-8">', (charset) => charset + head)
      // After the data, which Allure takes for missing if it starts first.
      .replace('</body>', () => `<script>${script}</script></body>`)
  );
}
