# The project's own tests. The live specs have .mocharc.yml.
node-option: [import=tsx/esm, no-experimental-require-module]
timeout: 20s
forbid-only: true
fail-zero: true
