/** The key of what only the core may use. No public entry exports it, so a spec cannot write past the gate by mistake. */
export const internal = Symbol('internal');
