// Module hook. A spec may live anywhere, even in a CommonJS project, and must still share this copy of the helpers.
export async function resolve(specifier, context, nextResolve) {
  const ours = /^reverify($|\/)/.test(specifier);
  const resolved = await nextResolve(specifier, ours ? { ...context, parentURL: import.meta.url } : context);
  return /\.ts$/.test(new URL(resolved.url).pathname) ? { ...resolved, format: 'module' } : resolved;
}
