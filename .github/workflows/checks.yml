name: checks

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '23 2 * * *'

permissions:
  contents: read

concurrency:
  group: checks-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      # The lab's programs come from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run the checks, as root for the lab's real nodes
        env:
          SCRIPT: ${{ github.event_name == 'schedule' && '.ci/nightly' || '.ci/run' }}
        run: sudo --set-home env "PATH=$PATH" CI=true "$SCRIPT"

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --file ci/Containerfile --tag reverify .
      - name: Load the specs under an arbitrary user id
        run: docker run --rm --user 1000660000:0 reverify list
