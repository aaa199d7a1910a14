import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateDir } from '../../lifecycle/lab-dir.ts';
import { LabUsageError } from '../../usage-error.ts';

/** Where the cgroups of nodes go. */
interface CgroupLayout {
  /** One folder for each hierarchy. */
  parents: string[];
  /** Such as `cpu,cpuacct` or `name=systemd`. Empty on cgroup v2. */
  v1Hierarchies: string[];
}

const neededControllers = ['cpu', 'cpuset', 'memory', 'pids'];
const removalMs = 30_000;

const readText = (file: string): string => readFileSync(file, 'utf8').trim();

function cgroupMounts(proc: string): { type: string; options: string[]; root: string; folder: string }[] {
  const lines = readText(path.join(proc, 'mountinfo')).matchAll(
    /^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/gm,
  );
  return [...lines].map(([, root = '', folder = '', type = '', options = '']) => {
    return { type, options: options.split(','), root, folder };
  });
}

/** A group with processes in it cannot hand controllers down, so the nodes go below the nearest one that does. */
function delegatingAncestor(own: string, top: string): string {
  for (let folder = own; ; folder = path.dirname(folder)) {
    const file = path.join(folder, 'cgroup.subtree_control');
    const missing = neededControllers.filter((name) => !readText(file).split(' ').includes(name));
    if (missing.length === 0) return folder;
    if (folder !== top) continue;
    const fix = `echo ${missing.map((name) => `+${name}`).join(' ')} > ${file}`;
    throw new LabUsageError(`Real nodes need the cgroup controllers ${missing.join(', ')}. Enable them with: ${fix}`);
  }
}

/** Nodes stay as close to the caller's own cgroups as they can, so that the caller's limits hold for them. */
export function findCgroupLayout(proc = '/proc/self'): CgroupLayout {
  const mounts = cgroupMounts(proc);
  const own = [...readText(path.join(proc, 'cgroup')).matchAll(/^\d+:([^:]*):(.*)$/gm)].flatMap(
    ([, hierarchy = '', group = '']) => {
      const first = hierarchy.split(',')[0];
      const mount = mounts.find(({ type, options }) => (first ? options.includes(first) : type === 'cgroup2'));
      if (!mount) return [];
      return { hierarchy, top: mount.folder, folder: path.join(mount.folder, path.relative(mount.root, group)) };
    },
  );
  const v1 = own.filter(({ hierarchy }) => hierarchy);
  const controllers = v1.flatMap(({ hierarchy }) => hierarchy.split(','));
  const unified = own.find(({ hierarchy }) => !hierarchy);
  if (unified && !controllers.includes('memory')) {
    return { parents: [delegatingAncestor(unified.folder, unified.top)], v1Hierarchies: [] };
  }
  const missing = [...neededControllers, 'cpuacct', 'devices'].filter((name) => !controllers.includes(name));
  if (missing.length > 0) throw new LabUsageError(`Real nodes need the cgroup controllers ${missing.join(', ')}.`);
  return { parents: v1.map(({ folder }) => folder), v1Hierarchies: v1.map(({ hierarchy }) => hierarchy) };
}

/** Records the groups before it makes them, so that another process can remove them. */
export function makeCgroups(dir: string, name: string, { parents, v1Hierarchies }: CgroupLayout): string[] {
  const groups = parents.map((parent) => path.join(parent, name));
  mkdirSync(stateDir(dir, 'cgroups'), { recursive: true });
  writeFileSync(stateDir(dir, 'cgroups', name), groups.join('\n'));
  for (const [at, group] of groups.entries()) {
    mkdirSync(group);
    if (!v1Hierarchies[at]?.split(',').includes('cpuset')) continue;
    // A new v1 cpuset is empty, and takes no process.
    for (const file of ['cpuset.cpus', 'cpuset.mems']) {
      writeFileSync(path.join(group, file), readText(path.join(group, '..', file)));
    }
  }
  return groups;
}

/** Deepest first. False while processes are still in there. */
function tryToRemove(group: string): boolean {
  try {
    // On v1 a frozen process does not die.
    const freezer = path.join(group, 'freezer.state');
    if (existsSync(freezer)) writeFileSync(freezer, 'THAWED');
    for (const entry of readdirSync(group, { withFileTypes: true })) {
      if (entry.isDirectory()) tryToRemove(path.join(group, entry.name));
    }
    rmdirSync(group);
  } catch (error) {
    if (!['EBUSY', 'ENOENT', 'ENODEV'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  return !existsSync(group);
}

/** For the groups of a node that was told to end. Resolves once its last process has gone. */
export async function removeCgroups(groups: string[]): Promise<void> {
  const deadline = Date.now() + removalMs;
  for (let left = groups; (left = left.filter((group) => !tryToRemove(group))).length > 0; await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`Processes in the cgroup ${left[0]} will not end.`);
  }
}

/** Removes whatever groups a lab has recorded. */
export async function removeRecordedCgroups(dir: string): Promise<void> {
  const records = stateDir(dir, 'cgroups');
  if (!existsSync(records)) return;
  const groups = readdirSync(records).flatMap((name) =>
    readText(path.join(records, name))
      .split('\n')
      .filter((group) => path.basename(group) === name),
  );
  await removeCgroups(groups);
  rmSync(records, { recursive: true, force: true });
}
