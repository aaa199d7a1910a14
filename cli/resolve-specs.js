// Module hook. A spec may live anywhere, even in a CommonJS project, and must still share this copy of the helpers.
export function resolve(specifier, context, nextResolve) {
  const ours = /^reverify($|\/)/.test(specifier);
  const resolved = nextResolve(specifier, ours ? { ...context, parentURL: import.meta.url } : context);
  return resolved instanceof Promise ? resolved.then(asModule) : asModule(resolved);
}

function asModule(resolved) {
  return new URL(resolved.url).pathname.endsWith('.ts') ? { ...resolved, format: 'module' } : resolved;
}
