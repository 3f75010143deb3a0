#!/usr/bin/env bash
# A disk that ignores case and has no links or modes, in a file under DIR.
# shellcheck source=setup/service.sh
source "$(dirname "$0")/setup/service.sh"

start() {
  mkdir -p "$dir/disk"
  truncate -s 2G "$dir/image"
  mkfs.exfat "$dir/image" >/dev/null
  losetup --find --show "$dir/image" >"$dir/device"
  mount.exfat-fuse "$(<"$dir/device")" "$dir/disk" >&2
  printf 'export TMPDIR=%q BOTYARD_TEST_OTHER_DISK=%q\n' "$dir/disk" "$dir"
}

stop() {
  if mountpoint -q "$dir/disk"; then umount "$dir/disk"; fi
  if [[ -s $dir/device ]]; then losetup --detach "$(<"$dir/device")"; fi
}

"$1"
