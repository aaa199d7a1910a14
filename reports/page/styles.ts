// The look of the first screen, and when it shows.

/** Allure routes by the address's fragment. On a check's page, the first screen shrinks to one line. */
export const routeScript = `{
  const follow = () => document.documentElement.classList.toggle('rv-detail', /[0-9a-f]{32}|^#\\/?charts/.test(location.hash));
  for (const event of ['hashchange', 'popstate', 'pushState', 'replaceState']) addEventListener(event, follow);
  follow();
}`;

export const styles = `
/* Allure cannot start in a sandboxed frame, and its spinner would cover the verdict for good. */
#allure-app-loader { display: none !important; }
#app:empty::before { display: block; padding: 16px 24px; font: 14px system-ui, sans-serif; color: #59636e;
  content: 'If the steps and evidence do not appear here, open this file in a tab of its own.'; }
body:has(#app:empty) .rv-check a { pointer-events: none; }
/* Allure would shrink a chart of many nodes to the height of the window. */
#app img:is([src^='blob:'], [src^='data:image/svg']) { max-height: none !important; max-width: 100%; }
#rv-summary, #rv-back {
  --rv-text: #1f2328; --rv-muted: #59636e; --rv-line: #d8dee4; --rv-page: #fff; --rv-link: #0b5cad;
  font: 14px/1.4 system-ui, sans-serif; color: var(--rv-text); background: var(--rv-page); overflow-wrap: anywhere;
}
[data-theme='dark'] :is(#rv-summary, #rv-back) {
  --rv-text: #e6edf3; --rv-muted: #a3adb8; --rv-line: #3d444d; --rv-page: #1c1c1e; --rv-link: #7ab8ff;
}
#rv-summary { padding: 16px 24px; position: relative; z-index: 1; }
#rv-back { display: none; padding: 6px 24px; border-bottom: 1px solid var(--rv-line); }
#rv-back a { margin-right: 12px; font-weight: 600; }
.rv-detail #rv-summary { display: none; }
.rv-detail #rv-back { display: block; }
:is(#rv-summary, #rv-back) a { color: var(--rv-link); text-decoration: none; }
:is(#rv-summary, #rv-back) a:hover { text-decoration: underline; }
#rv-summary b { font-weight: 600; }
#rv-summary h1 { font: 700 24px/1.25 system-ui, sans-serif; margin: 0 0 4px; color: inherit; }
#rv-summary h2 { font: 600 14px/1.4 system-ui, sans-serif; margin: 12px 0 0; }
#rv-summary ul { margin: 4px 0 0; padding-left: 18px; list-style: disc; }
#rv-summary .rv-verdict { --rv-tone: #b76e00; padding: 12px 16px; border-radius: 6px;
  border-left: 8px solid var(--rv-tone); background: color-mix(in srgb, var(--rv-tone) 13%, transparent); }
#rv-summary .rv-verified { --rv-tone: #1a7f37; }
#rv-summary .rv-regression { --rv-tone: #cf222e; }
#rv-summary .rv-verdict p { display: flex; flex-wrap: wrap; gap: 0 24px; margin: 0; }
#rv-summary .rv-alarm { background: #cf222e; color: #fff; padding: 1px 6px; border-radius: 4px; }
#rv-summary .rv-notice { margin: 8px 0 0; padding: 6px 16px; border-radius: 6px; font-weight: 600;
  background: #fff3c4; color: #4d3800; border-left: 8px solid #d4a72c; }
#rv-summary .rv-table { overflow-x: auto; margin-top: 8px; }
#rv-summary table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 13px; }
#rv-summary :is(th, td) { padding: 6px 8px; text-align: left; vertical-align: top; font-weight: 400;
  border-bottom: 1px solid var(--rv-line); }
#rv-summary thead th { font-weight: 600; }
#rv-summary thead th:nth-child(1) { width: 320px; }
#rv-summary thead th:nth-child(2) { width: 80px; }
#rv-summary td[data-status='failed'] { background: #cf222e14; }
#rv-summary td[data-status='broken'] { background: #d4a72c22; }
#rv-summary .rv-check + .rv-check { margin-top: 4px; }
#rv-summary .rv-why { color: var(--rv-muted); font-weight: 400; }
#rv-summary td[data-status='failed'] .rv-why { color: inherit; }
#rv-summary .rv-last-pass { display: block; }
#rv-summary .rv-status { display: inline-block; min-width: 46px; box-sizing: content-box; padding: 0 7px;
  border-radius: 9px; font-size: 12px; font-weight: 600; text-align: center; white-space: nowrap; color: #fff; }
#rv-summary .rv-passed { background: #1a7f37; }
#rv-summary .rv-failed { background: #cf222e; }
#rv-summary .rv-broken { background: #f2c037; color: #3b2a00; }
#rv-summary .rv-skipped { background: #dde2e7; color: #3d444d; }
#rv-summary .rv-tag { padding: 0 6px; border: 1px solid var(--rv-line); border-radius: 9px; font-size: 11px;
  color: var(--rv-muted); white-space: nowrap; }
`;
