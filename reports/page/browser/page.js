// Runs in the page. With no fragment in the address it shows the first screen, and with one, Allure at that route.
{
  const root = document.documentElement;
  const pane = document.getElementById('rv-allure');
  const status = pane.querySelector('p');
  const otherRun = document.getElementById('rv-other-run');
  let frame, started;
  /** Where the reader was on the first screen. */
  let origin;

  /** Spelled out in full, since a `base` around us would take a bare fragment elsewhere. */
  const go = (hash, replace) => location[replace ? 'replace' : 'assign'](location.href.split('#')[0] + hash);

  const unpack = (base64) => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
  };

  const startAllure = async () => {
    try {
      localStorage.getItem('');
    } catch {
      status.textContent = 'The steps and evidence need storage. Open this file in a tab of its own.';
      return;
    }
    let source;
    try {
      source = await unpack(document.getElementById('rv-allure-source').textContent);
    } catch {
      status.textContent = 'This file is cut short. Load it again for the steps and evidence.';
      return;
    }
    frame = Object.assign(document.createElement('iframe'), { title: 'Allure report' });
    status.replaceWith(frame);
    frame.contentDocument.write(source);
    frame.contentDocument.close();
  };

  const follow = () => {
    const [check = ''] = /(?<=^#\/?)[0-9a-f]{32}/.exec(location.hash) ?? [];
    const isHere = pane.dataset.checks.includes(check);
    const inAllure = location.hash !== '' && isHere;
    otherRun.hidden = isHere;
    const switched = inAllure !== root.classList.contains('in-allure');
    root.classList.toggle('in-allure', inAllure);
    if (inAllure && document.readyState !== 'loading') started ??= startAllure();
    if (inAllure) frame?.contentWindow.reverify?.show(location.hash);
    if (!isHere) return otherRun.scrollIntoView();
    if (!switched) return;
    if (inAllure) {
      // From here Enter leads back, and Tab leads into Allure.
      pane.querySelector('a').focus({ preventScroll: true });
      pane.scrollIntoView();
    } else {
      origin?.focus({ preventScroll: true });
      // Once the browser has done its own scrolling, and Spyglass has made room.
      requestAnimationFrame(() => requestAnimationFrame(() => origin?.scrollIntoView({ block: 'center' })));
    }
  };

  document.addEventListener('click', (event) => {
    const link = event.target.closest('a[href^="#"]');
    const inNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || (inNewTab && location.protocol !== 'about:')) return;
    event.preventDefault();
    if (!pane.contains(link)) origin = link;
    go(link.getAttribute('href'));
  });
  window.reverify = { go };
  root.classList.toggle('embedded', self !== top);
  addEventListener('hashchange', follow);
  addEventListener('DOMContentLoaded', follow);
  follow();
}
