ref:
  as: reverify-test
  from: reverify
  commands: reverify-test-commands.sh
  cli: latest
  resources:
    requests:
      cpu: 500m
      memory: 1Gi
  timeout: 3h0m0s
  # Time to take one node back through a reboot. Whatever is left then falls to reverify-restore.
  grace_period: 15m0s
  env:
    - name: REVERIFY_REQUIRE
      documentation: |-
        The bugs that must pass on this cluster, separated by commas. Skipping one of them fails the step.
        It has no default, so that every job states what it verifies.
    - name: REVERIFY_ALLOW_DISRUPTION
      default: 'true'
      documentation: Whether to run the checks that reboot or drain nodes, or create or delete machines.
    - name: REVERIFY_DISPOSABLE
      default: 'true'
      documentation: |-
        Whether the cluster is thrown away after the job, so that checks may make changes that cannot be undone.
        Set it to false if later steps need the cluster as it was. It counts only if REVERIFY_ALLOW_DISRUPTION is true.
    - name: REVERIFY_BUGS
      default: ''
      documentation: Runs only these bugs, separated by commas, even on a cluster older than their fix.
    - name: REVERIFY_COMPONENTS
      default: ''
      documentation: Runs only the bugs of these components, separated by commas.
    - name: REVERIFY_EXCLUDE
      default: ''
      documentation: Leaves these bugs out, separated by commas.
    - name: REVERIFY_SHARD
      default: ''
      documentation: Runs one part of the bugs, such as 2/3, where several jobs share them.
    - name: REVERIFY_SPECS
      default: ''
      documentation: Spec files or folders in the image, separated by commas, to run instead of the built-in specs.
    - name: REVERIFY_EXTRA_SPECS
      default: ''
      documentation: Spec files or folders in the image, separated by commas, to run beside the others.
    - name: REVERIFY_POOL
      default: ''
      documentation: Rolls this whole MachineConfigPool instead of one canary node.
    - name: REVERIFY_IMAGES_DEBUG
      default: ''
      documentation: The image for `oc debug`. By default, openshift/tools.
    - name: REVERIFY_IMAGES_WORKLOAD
      default: ''
      documentation: The image for workload pods. By default, openshift/tools.
    - name: REVERIFY_MAX_TIME
      default: ''
      documentation: |-
        The time in which the run ends, cleanup included, such as 90m. By default the step's timeout less ten minutes
        for the reports. A longer one does not extend that timeout.
    - name: REVERIFY_JUNIT_SUITE
      default: ''
      documentation: The name of the JUnit suite, by default reverify. Sippy imports only the names that it knows.
    - name: REVERIFY_CLUSTER_NAME
      default: ''
      documentation: The cluster's name in the reports. By default, its infrastructure name.
    - name: REVERIFY_INSTALLER
      default: ''
      documentation: A folder with openshift/installer, or a git URL followed by `#REF`.
    - name: REVERIFY_CONFIG
      default: ''
      documentation: The settings file. By default `${SHARED_DIR}/reverify.yaml`, if an earlier step wrote it.
  documentation: |-
    Replays the verification steps of fixed bugs against the cluster, and fails on a regression (exit code 1)
    or when it cannot tell (3). Leaves junit_reverify.xml, reverify-summary.html and verdict.json among the artifacts.
    Make reverify-restore the job's first post step.
