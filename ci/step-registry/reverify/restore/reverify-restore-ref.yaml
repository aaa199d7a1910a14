ref:
  as: reverify-restore
  from: reverify
  commands: reverify-restore-commands.sh
  cli: latest
  resources:
    requests:
      cpu: 100m
      memory: 300Mi
  # An aborted job has one hour by default for the test step's grace period and all of its post steps.
  timeout: 30m0s
  grace_period: 1m0s
  env:
    - name: REVERIFY_SPECS
      default: ''
      documentation: As for reverify-test. A team's own specs may say how their changes are undone.
    - name: REVERIFY_EXTRA_SPECS
      default: ''
      documentation: As for reverify-test.
    - name: REVERIFY_CONFIG
      default: ''
      documentation: The settings file. By default `${SHARED_DIR}/reverify.yaml`, if an earlier step wrote it.
  documentation: |-
    Undoes whatever a killed reverify-test step left on the cluster and on its Hive hub, and waits until they have
    settled. It changes nothing after a run that cleaned up, and fails if anything remains.
