import http from 'node:http';
import type { Image } from './image.ts';

/**
 * Stands for every registry, and listens on no port. A pod with `imagePullPolicy: Always` has its node ask what a name
 * means. The answer is the image that the node already has, so there are no layers to serve.
 */
export function nameRegistry({ names, manifest }: Image): http.Server {
  const paths = names.map((name) => name.replace(/^[^/]+\/([^:@]+)[:@]/, '/v2/$1/manifests/'));
  return http.createServer(({ url = '' }, response) => {
    if (!paths.includes(url.split('?')[0] ?? '')) return void response.writeHead(404).end();
    const { mediaType, digest, size } = manifest;
    response.writeHead(200, { 'content-type': mediaType, 'docker-content-digest': digest, 'content-length': size });
    response.end(manifest.bytes);
  });
}
