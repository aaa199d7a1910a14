// Module hook. It keeps one instance of each of reverify's modules, whether it is imported by the package's name or by
// its path, and from wherever. A spec may even live in a CommonJS project that has another copy of reverify.
const root = new URL('..', import.meta.url).href;
let builtFolders = [];

export function initialize(data) {
  ({ builtFolders } = data);
}

export function resolve(specifier, context, nextResolve) {
  const asOurs = { ...context, parentURL: import.meta.url, conditions: ['reverify-source', ...context.conditions] };
  const resolved = nextResolve(specifier, /^reverify($|\/)/.test(specifier) ? asOurs : context);
  return resolved instanceof Promise ? resolved.then(preferBuilt) : preferBuilt(resolved);
}

function preferBuilt(resolved) {
  if (!new URL(resolved.url).pathname.endsWith('.ts')) return resolved;
  const file = resolved.url.startsWith(root) ? resolved.url.slice(root.length) : '';
  const isBuilt = builtFolders.includes(file.split('/')[0]);
  return { ...resolved, format: 'module', url: isBuilt ? `${root}dist/${file.replace(/\.ts$/, '.js')}` : resolved.url };
}
