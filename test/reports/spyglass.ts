// The way in which Prow's Spyglass embeds an HTML artifact, rebuilt from a description of it.

const reportHeight = `<script>
  addEventListener('load', () => {
    const report = () => parent.postMessage(document.getElementById('wrapper').offsetHeight, '*');
    new MutationObserver(report).observe(document, { attributes: true, childList: true, subtree: true });
    addEventListener('resize', report);
    report();
  });
</script>`;

/** Only quotes are escaped, so the page's entities are decoded once. Its title is copied as markup. */
export function inSpyglass(page: string): string {
  const srcdoc = `<div id="wrapper">${page}</div>${reportHeight}`.replaceAll('"', '&quot;');
  return `<!DOCTYPE html><meta charset="utf-8"><base href="/static/lens/"><link rel="icon" href="data:,">
    <script>addEventListener('message', ({ data }) => (document.querySelector('iframe').height = data));</script>
    <h6>${/<title>([^]*?)<\/title>/.exec(page)![1]}</h6>
    <iframe srcdoc="${srcdoc}" sandbox="allow-scripts allow-popups allow-same-origin" scrolling="no" width="100%"
      style="border: 0"></iframe>`;
}
