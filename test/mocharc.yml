# The project's own tests. The live specs have .mocharc.yml.
require: [test/support/build.js, cli/mocha-typescript.js, helpers/index.ts]
# Only a guard against hangs, so it leaves room for a slow and busy machine.
timeout: 5m
forbid-only: true
fail-zero: true
exit: true
