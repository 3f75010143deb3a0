# What the private-*.sh scripts share. Each is called with `start DIR` or `stop DIR`.
# shellcheck shell=bash
set -euo pipefail

if [[ $# -ne 2 || ! $1 =~ ^(start|stop)$ ]]; then
  echo "usage: $0 start|stop DIR" >&2
  exit 2
fi

dir=$(realpath -m "$2")

# Whether the process in the file $1 runs, with $2 among its arguments.
# After a crash the file stays, and its number may since have gone to another process.
runs_with() { [[ -f $1 && $(ps -ww -o args= -p "$(<"$1")") == *"$2"* ]]; }

# A process that has ended stays listed, as a zombie, until its parent collects it.
alive() { [[ $(ps -o stat= -p "$1") =~ ^[^Z] ]]; }

# Waits for the process $2 to end. $1 names it.
await_end() {
  for _ in {1..120}; do
    alive "$2" || return 0
    sleep 0.5
  done
  echo "$1 (process $2) is still shutting down." >&2
  exit 1
}

# Waits until the engine that was just put in the background `answers`. $1 names it.
await_engine() {
  for _ in {1..120}; do
    answers && return
    alive $! || break
    sleep 0.5
  done
  echo "$1 did not start. Its log ends:" >&2
  tail -n 20 "$dir/engine.log" >&2
  exit 1
}

# The arguments are the engine's import command.
import_base_image() {
  echo "Making the base image…" >&2
  # Like Debian's own slim image, it keeps no manuals or translations, and does not sync each file that it installs.
  mmdebstrap --quiet --variant=apt --aptopt='Acquire::Languages "none"' --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' bookworm "$dir/base.tar" >&2
  "$@" "$dir/base.tar" "$image" >&2
  rm "$dir/base.tar"
}

print_engine_variables() {
  printf 'export DOCKER_HOST=%q BOTYARD_TEST_BASE_IMAGE=%s BOTYARD_TEST_INSTALL_NETWORK=host\n' "$1" "$image"
}
