import { BlockList, isIP } from 'node:net';

/** The proxy that a Go program such as oc would pick for this server. Loopback is never proxied. */
export function proxyFromEnvironment(server: string, env: NodeJS.ProcessEnv): string | undefined {
  const url = new URL(server);
  const secure = url.protocol === 'https:';
  const proxy = secure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (!proxy || host === 'localhost') return undefined;

  const port = url.port || (secure ? '443' : '80');
  const exceptions = ['127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (exceptions.some((exception) => covers(exception.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  const [network = '', bits] = exception.split('/');
  if (isIP(network)) return inNetwork(host, network, bits);

  const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(exception) ?? [];
  const name = (bracketed ?? plain)?.replace(/^\*\./, '.');
  if (!name || (onlyPort && onlyPort !== port)) return false;
  if (isIP(name)) return inNetwork(host, name);
  return !isIP(host) && (name.startsWith('.') ? host.endsWith(name) : host === name || host.endsWith(`.${name}`));
}

function inNetwork(host: string, network: string, bits?: string): boolean {
  const [family, widest] = isIP(network) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = bits === undefined ? widest : /^\d+$/.test(bits) ? Number(bits) : Infinity;
  if (isIP(host) !== isIP(network) || prefix > widest) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(host, family);
}
