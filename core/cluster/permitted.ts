import { toUseNamespaces } from './namespaces.ts';
import type { Need } from './need.ts';
import type { Permission } from './permissions.ts';

/** For a check that works in its own namespace: these permissions, and those that making the namespace takes. */
export function permitted(...lists: Permission[][]): Need<void> {
  return { meet: ({ cluster }) => cluster.requirePermissions(toUseNamespaces, ...lists) };
}
