// Runs in Allure's frame, before Allure. The frame's real address cannot be changed, so Allure gets one of its own to
// keep its route and filters in. The route is mirrored in the address of the page.
{
  const address = new URL(`https://report.invalid/${parent.location.search}${parent.location.hash}`);
  const route = () => address.hash || '#/';

  for (const method of ['pushState', 'replaceState']) {
    history[method] = (_state, _title, url) => {
      const before = route();
      address.href = new URL(url, address).href;
      if (route() !== before) parent.reverify.go(route(), method === 'replaceState');
    };
  }

  // All reports from one host share their storage, and this one may lack the cluster that was chosen in another.
  localStorage.removeItem('currentEnvironment');

  // Inside Spyglass the report has no address that a new tab could open.
  const open = window.open.bind(window);
  window.open = (url, ...rest) =>
    String(url).startsWith('#') && parent.location.protocol === 'about:' ? parent.reverify.go(url) : open(url, ...rest);

  window.reverify = {
    address,
    show(hash) {
      if (hash === route()) return;
      // Allure would leave a dialog open over the next check.
      document.querySelector('[class*="modal-overlay"]')?.click();
      address.hash = hash;
      dispatchEvent(new Event('hashchange'));
    },
  };
}
