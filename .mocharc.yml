# `npx mocha` runs the live specs, with the settings in $REVERIFY_CONFIG. The project's own tests use test/mocharc.yml.
require: cli/mocha-plugin.js
spec: specs/
recursive: true
extension: [spec.ts, spec.md]
# The run keeps the deadlines.
timeout: 0
