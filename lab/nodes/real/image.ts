import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { create } from 'tar';

export const sandboxImage = 'registry.lab.test/openshift/pod:lab';

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

export interface Image {
  /** An OCI archive. */
  file: string;
  names: string[];
  manifest: Descriptor & { bytes: string };
}

const mediaType = (kind: string): string => `application/vnd.oci.image.${kind}`;

async function buildLayer(root: string, busybox: string): Promise<Buffer> {
  for (const [name, mode] of Object.entries({ bin: 0o755, tmp: 0o1777 })) {
    mkdirSync(path.join(root, name), { recursive: true });
    chmodSync(path.join(root, name), mode);
  }
  copyFileSync(busybox, path.join(root, 'bin/busybox'));
  const { stdout: applets } = await execa(busybox, ['--list'], { lines: true });
  for (const applet of applets.filter((name) => name !== 'busybox')) {
    symlinkSync('busybox', path.join(root, 'bin', applet));
  }
  await create({ cwd: root, file: `${root}.tar` }, ['bin', 'tmp']);
  return readFileSync(`${root}.tar`);
}

/** One busybox image under all these names. */
export async function buildImage(folder: string, busybox: string, names: string[]): Promise<Image> {
  const blobs = path.join(folder, 'blobs/sha256');
  mkdirSync(blobs, { recursive: true });
  const blob = (kind: string, bytes: Buffer | string): Descriptor => {
    const hash = createHash('sha256').update(bytes).digest('hex');
    writeFileSync(path.join(blobs, hash), bytes);
    return { mediaType: mediaType(kind), digest: `sha256:${hash}`, size: Buffer.byteLength(bytes) };
  };
  const layer = blob('layer.v1.tar', await buildLayer(path.join(folder, 'root'), busybox));
  const config = blob(
    'config.v1+json',
    JSON.stringify({
      os: 'linux',
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      // With no SCC to assign a user, runAsNonRoot needs a numeric one here. The command is the sandbox's.
      config: { User: '1001', Env: ['PATH=/usr/sbin:/usr/bin:/sbin:/bin'], Cmd: ['sleep', '2147483647'] },
      rootfs: { type: 'layers', diff_ids: [layer.digest] },
    }),
  );
  const bytes = JSON.stringify({ schemaVersion: 2, config, layers: [layer] });
  const manifest = blob('manifest.v1+json', bytes);
  const manifests = names.map((name) => ({ ...manifest, annotations: { 'io.containerd.image.name': name } }));
  writeFileSync(path.join(folder, 'index.json'), JSON.stringify({ schemaVersion: 2, manifests }));
  writeFileSync(path.join(folder, 'oci-layout'), JSON.stringify({ imageLayoutVersion: '1.0.0' }));
  const file = path.join(folder, 'image.tar');
  await create({ cwd: folder, file }, ['oci-layout', 'index.json', 'blobs']);
  return { file, names, manifest: { ...manifest, bytes } };
}
