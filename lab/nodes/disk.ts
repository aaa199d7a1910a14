import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** A machine whose disk is a folder of the host's. */
export class DiskInFolder {
  protected destroyed = false;

  constructor(readonly disk: string) {}

  readFile(file: string): Promise<Buffer | undefined> {
    return Promise.resolve(existsSync(this.onDisk(file)) ? readFileSync(this.onDisk(file)) : undefined);
  }

  writeFile(file: string, contents: Buffer | string): Promise<void> {
    return Promise.resolve(this.write(file, contents, writeFileSync));
  }

  removeFile(file: string): Promise<void> {
    return Promise.resolve(rmSync(this.onDisk(file), { force: true }));
  }

  protected appendFile(file: string, contents: string): void {
    this.write(file, contents, appendFileSync);
  }

  protected removeDisk(): void {
    rmSync(this.disk, { recursive: true, force: true });
  }

  private onDisk(file: string): string {
    return path.join(this.disk, path.resolve('/', file));
  }

  private write(file: string, contents: Buffer | string, how: typeof appendFileSync): void {
    if (this.destroyed) return;
    mkdirSync(path.dirname(this.onDisk(file)), { recursive: true });
    how(this.onDisk(file), contents);
  }
}
