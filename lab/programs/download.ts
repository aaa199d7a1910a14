import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Pin, Release } from './pins.ts';

/** fetch says only "fetch failed" or "terminated", and keeps the reason in its cause: one for each address tried. */
function reasonOf(error: Error): string {
  if (error instanceof AggregateError) return (error.errors as Error[]).map(reasonOf).join(', ');
  return error.cause instanceof Error ? reasonOf(error.cause) : error.message;
}

function failing(url: string): (error: Error) => never {
  return (error) => {
    throw new Error(`Cannot download ${url}: ${reasonOf(error)}`);
  };
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url).catch(failing(url));
  if (!response.ok) throw new Error(`Cannot download ${url}: HTTP ${response.status}`);
  return response;
}

/** Reads both a bare checksum and a list in the format of sha256sum. */
async function publishedChecksum(url: string, fileName: string): Promise<string> {
  const rows = (await (await get(url)).text().catch(failing(url)))
    .split('\n')
    .map((line) => line.trim().split(/\s+\*?/));
  const row = rows.find(([sum, name = fileName]) => /^[0-9a-f]{64}$/.test(sum ?? '') && name === fileName);
  if (!row?.[0]) throw new Error(`${url} has no SHA-256 checksum for ${fileName}.`);
  return row[0];
}

async function download({ url, checksumUrl }: Release, file: string, progress: (line: string) => void): Promise<void> {
  const name = path.basename(file);
  const expected = await publishedChecksum(checksumUrl, name);
  const { body } = await get(url);
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    let toldAt = Date.now();
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      bytes += chunk.length;
      if (Date.now() - toldAt > 5000) {
        toldAt = Date.now();
        progress(`Downloading ${name}: ${Math.round(bytes / 1e6)} MB`);
      }
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(file, { mode: 0o755 })).catch(failing(url));
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${url} has checksum ${actual}, but its maker published ${expected}.`);
}

/** A mirror serves https://HOST/PATH at MIRROR/HOST/PATH. */
export async function installFromReleases(
  pin: Pin,
  prefix: string,
  mirror: string | undefined,
  progress: (line: string) => void,
): Promise<void> {
  const bin = path.join(prefix, 'bin');
  await mkdir(bin, { recursive: true });
  const locate = (url: string): string => (mirror ? url.replace('https:/', mirror.replace(/\/$/, '')) : url);
  for (const { url, checksumUrl } of pin.releases) {
    const file = path.join(bin, path.basename(url));
    await download({ url: locate(url), checksumUrl: locate(checksumUrl) }, file, progress);
    if (!file.endsWith('.tar.gz')) continue;
    const { extract } = await import('tar');
    await extract({
      file,
      cwd: bin,
      preserveOwner: false,
      filter: (entry) => pin.programs.some((program) => program === path.basename(entry)),
      onReadEntry: (entry) => (entry.path = path.basename(entry.path)),
    });
    await rm(file);
  }
}
