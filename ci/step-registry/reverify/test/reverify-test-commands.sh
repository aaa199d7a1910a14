#!/bin/bash
set -euo pipefail

if [[ -f "${SHARED_DIR}/proxy-conf.sh" ]]; then
  # shellcheck source=/dev/null
  source "${SHARED_DIR}/proxy-conf.sh"
fi

if [[ -z "${REVERIFY_CONFIG:-}" && -f "${SHARED_DIR}/reverify.yaml" ]]; then
  export REVERIFY_CONFIG="${SHARED_DIR}/reverify.yaml"
fi

# A disposable cluster may be disrupted, so that default must give way to a job that forbids disruption.
if [[ "${REVERIFY_ALLOW_DISRUPTION:-}" != true ]]; then
  export REVERIFY_DISPOSABLE=false
fi

export REVERIFY_JUNIT_STYLE=openshift-ci

# The timeout in reverify-test-ref.yaml, less the time to start and to write the reports.
timeout_minutes=180
max_time="${REVERIFY_MAX_TIME:-$((timeout_minutes - 10))m}"

# A shell that stayed in between would hold back the signals of an abort.
exec reverify-gate run --max-time "${max_time}" --out "${ARTIFACT_DIR}"
