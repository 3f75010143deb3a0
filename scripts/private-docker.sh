#!/usr/bin/env bash
# A Docker engine for tests, on a machine that has none running and reaches no image registry.
# It lives in one folder and leaves the firewall alone, so its containers have only the host network, or none.
#
#   eval "$(scripts/private-docker.sh start DIR)"    prints the variables that the tests read
#   scripts/private-docker.sh stop DIR
source "$(dirname "$0")/setup/service.sh"

image=botyard-test-base
export DOCKER_HOST="unix://$dir/docker.sock"

answers() { docker version >/dev/null 2>&1; }

start_engine() {
  mkdir -p "$dir"
  setsid dockerd --host "$DOCKER_HOST" --pidfile "$dir/pid" --data-root "$dir/data" --exec-root "$dir/exec" \
    --bridge=none --iptables=false --ip-forward=false --ip-masq=false </dev/null >"$dir/engine.log" 2>&1 &
  await_engine "The engine"
}

start() {
  answers || start_engine
  docker image inspect "$image" >/dev/null 2>&1 || import_base_image docker import
  print_engine_variables "$DOCKER_HOST"
}

stop() {
  runs_with "$dir/pid" "--pidfile $dir/pid" || return 0
  local pid
  pid=$(<"$dir/pid")
  kill "$pid"
  await_end "The engine" "$pid"
  # The engine leaves this mounted, which would keep the folder from being deleted.
  umount "$dir/exec/netns/default" 2>/dev/null || true
}

"$1"
