#!/bin/bash
set -euo pipefail

if [[ -f "${SHARED_DIR}/proxy-conf.sh" ]]; then
  # shellcheck source=/dev/null
  source "${SHARED_DIR}/proxy-conf.sh"
fi

if [[ -z "${REVERIFY_CONFIG:-}" && -f "${SHARED_DIR}/reverify.yaml" ]]; then
  export REVERIFY_CONFIG="${SHARED_DIR}/reverify.yaml"
fi

# A shell that stayed in between would hold back the signals of an abort.
exec reverify-gate run --out "${ARTIFACT_DIR}"
