#!/bin/bash
set -euo pipefail

if [[ -f "${SHARED_DIR}/proxy-conf.sh" ]]; then
  # shellcheck source=/dev/null
  source "${SHARED_DIR}/proxy-conf.sh"
fi

if [[ -z "${REVERIFY_CONFIG:-}" && -f "${SHARED_DIR}/reverify.yaml" ]]; then
  export REVERIFY_CONFIG="${SHARED_DIR}/reverify.yaml"
fi

# Post steps also run after a failed installation. Settings, or a list of files, may still name a cluster.
if [[ -z "${REVERIFY_CONFIG:-}" && "${KUBECONFIG:-}" != *:* && ! -s "${KUBECONFIG:-}" ]]; then
  echo "The job has no kubeconfig, so there is no cluster to restore."
  exit 0
fi

exec reverify restore
