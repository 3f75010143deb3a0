#!/usr/bin/env bash
# A Docker engine for tests, on a machine that has none running and reaches no image registry.
# It lives in one folder and leaves the firewall alone, so its containers have only the host network, or none.
#
#   eval "$(scripts/private-docker.sh start DIR)"    prints the variables that the tests read
#   scripts/private-docker.sh stop DIR
set -euo pipefail

if [[ $# -ne 2 || ! $1 =~ ^(start|stop)$ ]]; then
  echo "usage: $0 start|stop DIR" >&2
  exit 2
fi

dir=$(realpath -m "$2")
image=botyard-test-base
export DOCKER_HOST="unix://$dir/docker.sock"

answers() { docker version >/dev/null 2>&1; }

# A process that has ended stays listed, as a zombie, until its parent collects it.
alive() { [[ $(ps -o stat= -p "$1") =~ ^[^Z] ]]; }

start_engine() {
  mkdir -p "$dir"
  setsid dockerd --host "$DOCKER_HOST" --pidfile "$dir/pid" --data-root "$dir/data" --exec-root "$dir/exec" \
    --bridge=none --iptables=false --ip-forward=false --ip-masq=false </dev/null >"$dir/engine.log" 2>&1 &
  for _ in {1..120}; do
    answers && return
    sleep 0.5
  done
  echo "The engine did not start. Its log ends:" >&2
  tail -n 20 "$dir/engine.log" >&2
  exit 1
}

import_base_image() {
  echo "Making the base image…" >&2
  mmdebstrap --quiet --variant=apt bookworm "$dir/base.tar" >&2
  docker import "$dir/base.tar" "$image" >&2
  rm "$dir/base.tar"
}

start() {
  answers || start_engine
  docker image inspect "$image" >/dev/null 2>&1 || import_base_image
  printf 'export DOCKER_HOST=%q BOTYARD_TEST_BASE_IMAGE=%s BOTYARD_TEST_INSTALL_NETWORK=host\n' "$DOCKER_HOST" "$image"
}

stop() {
  [[ -f $dir/pid ]] || return 0
  local pid
  pid=$(<"$dir/pid")
  # After a crash the file stays, and its number may since have gone to another process.
  [[ $(ps -ww -o args= -p "$pid") == *"--pidfile $dir/pid"* ]] || return 0
  kill "$pid"
  for _ in {1..120}; do
    alive "$pid" || break
    sleep 0.5
  done
  if alive "$pid"; then
    echo "The engine (process $pid) is still shutting down." >&2
    exit 1
  fi
  # The engine leaves this mounted, which would keep the folder from being deleted.
  umount "$dir/exec/netns/default" 2>/dev/null || true
}

"$1"
