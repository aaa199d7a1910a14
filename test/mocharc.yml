# The project's own tests. The live specs have .mocharc.yml.
require: cli/mocha-typescript.js
timeout: 20s
forbid-only: true
fail-zero: true
exit: true
