#!/usr/bin/env bash
# A Podman service for tests. It needs root on Debian 12, with mmdebstrap and runc.
# Its programs, settings and storage are in one folder, and its mounts in a namespace of its own.
# It leaves the firewall alone, so give its containers the host network, or none.
#
#   eval "$(scripts/private-podman.sh start DIR)"    prints the variables that the tests read
#   scripts/private-podman.sh stop DIR
source "$(dirname "$0")/setup/service.sh"

image=botyard-test-base
host="unix://$dir/podman.sock"
programs=$dir/programs
packages=(podman conmon libgpgme11 libsubid4 golang-github-containers-common)

variables=(
  HOME="$dir/home"
  PATH=/usr/sbin:/usr/bin:/sbin:/bin
  LD_LIBRARY_PATH="$programs/usr/lib/$(uname -m)-linux-gnu"
  CONTAINERS_CONF="$dir/containers.conf"
  CONTAINERS_STORAGE_CONF="$dir/storage.conf"
  CONTAINERS_REGISTRIES_CONF="$dir/registries.conf"
)
podman=(env -u XDG_RUNTIME_DIR -u XDG_CONFIG_HOME "${variables[@]}" "$programs/usr/bin/podman")

client() { "${podman[@]}" --url "$host" "$@"; }
answers() { client version >/dev/null 2>&1; }

# Installing the packages would upgrade the machine's login programs.
unpack() {
  echo "Getting Podman…" >&2
  mkdir -p "$dir/packages"
  (cd "$dir/packages" && apt-get download -qq -o APT::Sandbox::User=root "${packages[@]}" >&2)
  for package in "$dir"/packages/*.deb; do dpkg -x "$package" "$programs.partial"; done
  mv "$programs.partial" "$programs"
  rm -r "$dir/packages"
}

configure() {
  mkdir -p "$dir/home"
  : >"$dir/registries.conf"
  cat >"$dir/storage.conf" <<END
[storage]
driver = "overlay"
graphroot = "$dir/data"
runroot = "/run/containers"
END
  cat >"$dir/containers.conf" <<END
[containers]
default_ulimits = []
seccomp_profile = "$programs/usr/share/containers/seccomp.json"
[network]
network_config_dir = "$dir/networks"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
conmon_path = ["$programs/usr/bin/conmon"]
# conmon runs Podman again to clear up after each container.
conmon_env_vars = [$(printf '"%s",' "${variables[@]}")]
END
}

start_service() {
  configure
  # Whatever its settings say, Podman keeps locks and caches in these three, and reads its image policy from /etc.
  local prepare='for folder in /run /var/lib /dev/shm; do mount -t tmpfs tmpfs $folder; done
    mount -t overlay -o "lowerdir=$0/etc:/etc" overlay /etc
    exec "$@"'
  # conmon leaves a file in its directory when a container runs out of memory.
  cd "$dir"
  setsid unshare --mount sh -ec "$prepare" "$programs" "${podman[@]}" system service --time 0 "$host" \
    </dev/null >"$dir/engine.log" 2>&1 &
  echo $! >"$dir/pid"
  await_engine Podman
}

start() {
  [[ -d $programs ]] || unpack
  answers || start_service
  client image exists "$image" || import_base_image client import --quiet
  print_engine_variables "$host"
}

stop() {
  runs_with "$dir/pid" "system service --time 0 $host" || return 0
  # Containers outlive the service.
  client rm --all --force --time 0 >/dev/null || true
  kill "$(<"$dir/pid")"
  await_end Podman "$(<"$dir/pid")"
}

"$1"
