#!/usr/bin/env bash
# A single-node Kubernetes cluster for tests. It needs root on Debian, and installs what it lacks.
# It lives in one folder and in namespaces of its own, so its pods reach nothing outside. Its API is on the loopback.
#
#   eval "$(scripts/private-cluster.sh start DIR)"    prints the variables that the tests read
#   scripts/private-cluster.sh stop DIR
source "$(dirname "$0")/setup/service.sh"

root=$(realpath "$(dirname "$0")/..")
cache=$root/.cache/kubernetes-1.34
state=$dir/cluster
image=localhost/botyard-test-base:1
PATH=$cache/programs/bin:$PATH

admin() { kubectl --kubeconfig "$state/admin.kubeconfig" --cache-dir "$state/kubectl" --request-timeout 10s "$@"; }

running() { runs_with "$state/$1.pid" "$state"; }

launch() {
  setsid "${@:2}" </dev/null >"$state/$1.log" 2>&1 &
  echo $! >"$state/$1.pid"
}

wait_for() {
  local deadline=$((SECONDS + 240))
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)) || ! running node; then
      echo "The cluster did not start. Its logs end:" >&2
      tail -n 8 "$state"/*.log >&2
      exit 1
    fi
    sleep 0.5
  done
}

install_programs() {
  local need missing=()
  for need in containerd:containerd runc:runc ip:iproute2 mmdebstrap:mmdebstrap openssl:openssl socat:socat \
    /usr/lib/cni/bridge:containernetworking-plugins; do
    command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
  done
  if ((${#missing[@]})); then
    echo "Installing ${missing[*]}…"
    apt-get update -qq
    # An upgrade could restart the containerd of a running Docker engine.
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-upgrade "${missing[@]}"
  fi
  [[ -x $cache/programs/bin/kubelet ]] && return
  echo "Installing Kubernetes from conda-forge…"
  micromamba create -y -q -p "$cache/programs" -c conda-forge kubernetes-server=1.34 kubernetes-client=1.34 etcd
}

# In the format of "docker save". It holds one package that is not installed, since pods reach no mirror.
make_image() {
  [[ -f $cache/image.tar ]] && return
  echo "Making the base image…"
  local parts=$state/image
  mkdir -p "$parts"
  # shellcheck disable=SC2016
  mmdebstrap --quiet --variant=apt --customize-hook='chroot "$1" sh -c "cd /tmp && apt-get download -qq hello && mv hello_*.deb /usr/src"' \
    bookworm "$parts/layer.tar"
  printf '{"architecture":"%s","os":"linux","config":{"Cmd":["sleep","infinity"],"Env":["PATH=%s"]},
    "rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' "$(dpkg --print-architecture)" \
    /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    "$(sha256sum "$parts/layer.tar" | cut -d' ' -f1)" >"$parts/config.json"
  printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$image" >"$parts/manifest.json"
  tar -cf "$cache/image.tar.new" -C "$parts" manifest.json config.json layer.tar
  mv "$cache/image.tar.new" "$cache/image.tar"
  rm -r "$parts"
}

write_kubeconfig() {
  cat >"$state/$1.kubeconfig" <<EOF
apiVersion: v1
kind: Config
current-context: private
clusters: [{ name: private, cluster: { server: 'https://127.0.0.1:$2', certificate-authority: '$state/tls.crt' } }]
users: [{ name: $1, user: { token: '$3' } }]
contexts: [{ name: private, context: { cluster: private, user: $1, namespace: botyard } }]
EOF
}

node_is_ready() { admin wait --for=condition=Ready --timeout=0 node/private; }

start_cluster() {
  stop
  mkdir -p "$dir" "$cache"
  mkdir -m 700 "$state"
  install_programs
  make_image

  local port token
  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => (console.log('%s', s.address().port + ''), s.close()))")
  token=$(openssl rand -hex 24)
  # One certificate is the authority, the API server's own, and the one that it shows the kubelet.
  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=private-cluster -addext subjectAltName=IP:127.0.0.1 \
    -keyout "$state/tls.key" -out "$state/tls.crt" 2>/dev/null
  echo "$token,admin,admin,system:masters" >"$state/tokens.csv"
  write_kubeconfig admin "$port" "$token"
  write_kubeconfig node 6443 "$token"

  launch node unshare --net --mount --uts --ipc --pid --mount-proc --kill-child \
    "$root/scripts/private-cluster/node.sh" "$state" "$cache/image.tar" "$image"
  launch relay socat "TCP-LISTEN:$port,bind=127.0.0.1,fork,nodelay,backlog=128" "UNIX-CONNECT:$state/api.sock"

  sleep 1
  wait_for admin get --raw /readyz
  admin create namespace botyard
  admin apply -f "$root/resources/kubernetes/rbac.yaml"
  wait_for node_is_ready
  wait_for admin get serviceaccount default
  write_kubeconfig botyard "$port" "$(admin create token botyard --duration 720h)"
}

start() {
  if ! { running node && running relay && [[ -f $state/botyard.kubeconfig ]]; }; then
    trap stop EXIT
    start_cluster >&2
    trap - EXIT
  fi
  printf 'export KUBECONFIG=%q BOTYARD_TEST_ADMIN_KUBECONFIG=%q BOTYARD_TEST_KUBECTL=%q BOTYARD_TEST_POD_IMAGE=%s\n' \
    "$state/botyard.kubeconfig" "$state/admin.kubeconfig" "$cache/programs/bin/kubectl" "$image"
}

stop() {
  [[ -d $state ]] || return 0
  if running relay; then kill -- "-$(<"$state/relay.pid")"; fi
  if running node; then
    # The end of a namespace's first process ends all the others, and its mounts go with them.
    ps -o pid= --ppid "$(<"$state/node.pid")" | xargs -r kill -KILL
    await_end "The cluster" "$(<"$state/node.pid")"
  fi
  # Control groups are the machine's. One that is in use cannot be removed.
  rmdir /sys/fs/cgroup/{,*/}k8s.io/*/ /sys/fs/cgroup/{,*/}k8s.io 2>/dev/null || true
  rm -rf "$state"
}

"$1"
