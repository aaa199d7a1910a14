// Loaded before reverify: writes what the process has used and loaded to the file in USAGE_FILE.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const file = process.env.USAGE_FILE;
// Child processes inherit NODE_OPTIONS, and must not write over this one's figures.
delete process.env.USAGE_FILE;

if (file && isMainThread) {
  process.on('exit', () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const [childUserTicks, childSystemTicks] = readFileSync('/proc/self/stat', 'utf8')
      .split(') ')[1]
      .split(' ')
      .slice(13, 15);
    const usage = {
      cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
      childCpuSeconds: (Number(childUserTicks) + Number(childSystemTicks)) / 100,
      peakMB: (maxRSS * 1024) / 1e6,
      // The client is an ES module, but this CommonJS dependency of it shows however it is loaded.
      loadedClient: Object.keys(createRequire(import.meta.url).cache).some((path) =>
        path.includes('/node_modules/hpagent/'),
      ),
    };
    writeFileSync(file, JSON.stringify(usage));
  });
}
