#!/usr/bin/env bash
# `reverify run` or `reverify report` as a gate. Without a list of required bugs, a job that
# skips all but one of them would stay green.
set -euo pipefail

usage() {
  cat <<'USAGE'
Usage: reverify-gate run    --require ID... [options of `reverify run`]
       reverify-gate report --require ID... RUN_DIR... [options of `reverify report`]

The required bugs are those of --require and those of REVERIFY_REQUIRE, which are
separated by commas or white space. There must be at least one. `reverify list` shows the ids.

Example:
  REVERIFY_REQUIRE=BZ-1779348,BZ-1840881 reverify-gate run --allow-disruption
USAGE
}

refuse() {
  printf 'error: %s\n\n' "$1" >&2
  usage >&2
  exit 2
}

has_list=false
for argument in "$@"; do
  case $argument in
    -h | --help) usage && exit 0 ;;
    --require | --require=*) has_list=true ;;
  esac
done

case ${1:-} in
  run | report) command=("$1") && shift ;;
  *) refuse 'the first argument must be run or report.' ;;
esac

# As flags, because `report` reads no settings, and for `run` a --require would replace the variable.
listed=${REVERIFY_REQUIRE:-}
set -o noglob
for id in ${listed//,/ }; do
  command+=("--require=$id")
  has_list=true
done
$has_list || refuse 'a gate needs the bugs that must pass. Name them in REVERIFY_REQUIRE or with --require.'

package=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/..
# With exec, the signals of an aborted job go to reverify itself.
exec node "$package/cli/reverify.js" "${command[@]}" "$@"
