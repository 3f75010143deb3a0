#!/usr/bin/env bash
# Windows' own Node under Wine, with all that it needs in DIR.
# shellcheck source=setup/service.sh
source "$(dirname "$0")/setup/service.sh"

project=$(realpath "$(dirname "$0")/..")
export WINEPREFIX="$dir/prefix" WINEDEBUG=-all

start() {
  micromamba create --quiet --yes --prefix "$dir/node" --platform win-64 -c conda-forge nodejs=20 >&2
  wine winecfg -v win10 >/dev/null 2>&1

  # Vitest's compiler is native. It asks for random bytes from a library that Wine 8 lacks, so another gives them.
  local version
  version=$(cd "$project/node_modules/vite" && node -p "require('rolldown/package.json').version")
  npm install --prefix "$dir" --force --ignore-scripts --silent "@rolldown/binding-win32-x64-msvc@$version" >&2
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$dir/random.def"
  x86_64-w64-mingw32-ld --shared -e 0 "$dir/random.def" -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

  printf 'export WINEPREFIX=%q WINEDEBUG=-all BOTYARD_TEST_WINDOWS_NODE=%q\n' "$WINEPREFIX" "$dir/node/node.exe"
}

stop() {
  wineserver --kill 2>/dev/null || true
  wineserver --wait
}

"$1"
