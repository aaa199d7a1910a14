// A command gets its namespace from a private kubeconfig, which the reader of a report does not have.
import { targetOf, type ApiRequest } from './api-request.ts';
import { readCommandLine } from './command-line.ts';

/** The same command with `-n`, unless it chooses its namespace itself. */
export function withNamespace(args: string[], namespace: string): string[] {
  const { positionals, flags, ownWords } = readCommandLine(args);
  const chooses = flags.some(
    ({ name, value }) => /^(-n|--namespace)$/.test(name) || (/^(-A|--all-namespaces)$/.test(name) && value !== 'false'),
  );
  if (chooses) return args;
  return args.toSpliced(positionals[0] === 'rsh' ? args.indexOf('rsh') + 1 : ownWords, 0, '-n', namespace);
}

/** Without `-n`, oc grants an SCC to a service account with a ClusterRoleBinding, and not with a RoleBinding. */
export function needsExplicitNamespace(args: string[]): boolean {
  const { positionals, flags } = readCommandLine(args);
  return (
    /^adm policy (add-scc-to|remove-scc-from)-user /.test(positionals.join(' ')) &&
    flags.some(({ name }) => /^(-z|--serviceaccount)$/.test(name))
  );
}

/** A request outside every namespace may name one in its body, as that of `oc auth can-i` does. */
export function isAbout(namespace: string, request: ApiRequest): boolean {
  const inPath = targetOf(request)?.namespace;
  return inPath === undefined ? request.body.includes(namespace) : inPath === namespace;
}
