// Commands that would bypass the front and its gate, or that cannot work through it.
import { readCommandLine } from './command-line.ts';

const choosesCluster = /^(--(kubeconfig|config|server|context|cluster|token)(=|$)|-s(=|$|https?:))/;
const offersTokenToRoute =
  /^(registry login|adm prune images|adm top (pvcs?|persistentvolumeclaims?)|adm inspect-alerts)(?= |$)/;

/** Why the command is not run, if it is not. */
export function objectionTo(args: string[]): string | undefined {
  const { positionals, flags, ownWords } = readCommandLine(args);
  const [verb = ''] = positionals;
  const flag = args.slice(0, ownWords).find((word) => choosesCluster.test(word));
  const bypass = flag?.split('=')[0] ?? (/^log(in|out)$/.test(verb) ? verb : undefined);
  if (bypass)
    return `oc may not be given ${bypass}: a check has one cluster and one login. To act as someone else, use --as.`;

  const asks = (pattern: RegExp): boolean =>
    verb === 'whoami' && flags.some(({ name, value }) => pattern.test(name) && value !== 'false');
  const why = "a check's oc talks to reverify, and never has the cluster's";
  if (asks(/^(-t|--show-token)$/))
    return `oc whoami cannot show a token: ${why} credentials. Use oc create token SERVICEACCOUNT.`;
  if (asks(/^--show-server$/))
    return `oc whoami cannot show the server: ${why} address. Use oc get infrastructure cluster -o jsonpath={.status.apiServerURL}.`;
  const [command] = offersTokenToRoute.exec(positionals.join(' ')) ?? [];
  return command && `oc ${command} cannot run: it logs in to a route, but ${why} credentials.`;
}
