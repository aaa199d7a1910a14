# A GitHub Actions workflow that judges one build from three clusters. docs/ci.md says how to adapt it.
name: nightly

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

# One night at a time: a cluster takes one run, and each night's history builds on the last one's.
concurrency: nightly

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        include:
          - cluster: aws
            require: BZ-1779348,BZ-1840881,BZ-1841358,BZ-1946513,OCPBUGS-14399,BZ-1812354,NMO-34
          - cluster: openstack
            require: BZ-1779348,BZ-1880443,HIVE-2279
          - cluster: azure
            require: BZ-1779348,BZ-1703512
    # The runner needs oc and a route to the cluster.
    runs-on: [self-hosted, linux]
    environment: ${{ matrix.cluster }}
    timeout-minutes: 300
    env:
      REVERIFY_CLUSTER_NAME: ${{ matrix.cluster }}
      REVERIFY_REQUIRE: ${{ matrix.require }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --omit=dev
      - name: Write the kubeconfigs
        id: access
        env:
          TARGET: ${{ secrets.KUBECONFIG }}
          HUB: ${{ secrets.HUB_KUBECONFIG }}
        run: |
          umask 077
          printf '%s\n' "${TARGET:?the environment has no KUBECONFIG secret}" > "$RUNNER_TEMP/kubeconfig"
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
          if [[ -n $HUB ]]; then
            printf '%s\n' "$HUB" > "$RUNNER_TEMP/hub-kubeconfig"
            echo "REVERIFY_HUB_KUBECONFIG=$RUNNER_TEMP/hub-kubeconfig" >> "$GITHUB_ENV"
          fi
      - name: Verify
        timeout-minutes: 240
        run: exec ci/gate.sh run --allow-disruption --max-time 230m --out "$RUNNER_TEMP/run"
      - name: Restore
        if: always() && steps.access.outcome == 'success'
        run: exec cli/reverify.js restore
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: run-${{ matrix.cluster }}
          path: ${{ runner.temp }}/run

  report:
    needs: verify
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    env:
      REVERIFY_REQUIRE: BZ-1779348,BZ-1812354,BZ-1880443,BZ-1703512
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --omit=dev
      - uses: actions/download-artifact@v4
        with:
          pattern: run-*
          path: runs
      - uses: actions/cache/restore@v4
        with:
          path: history.json
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      # Each run is named: a wildcard would overlook a cluster that left no results.
      - name: Merge
        run: ci/gate.sh report runs/run-aws runs/run-openstack runs/run-azure --history history.json --out merged
      # Red nights belong in the history too.
      - uses: actions/cache/save@v4
        if: always() && hashFiles('history.json') != ''
        with:
          path: history.json
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: merged
