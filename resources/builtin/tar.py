"""The built-in sandbox's tar."""
import fnmatch
import getopt
import os
import re
import shutil
import stat
import sys
import tarfile
import time

REFUSED = 99


def fits(name: str, patterns: list[str]) -> bool:
    parts = name.split("/")
    runs = ["/".join(parts[start:end]) for end in range(1, len(parts) + 1) for start in range(end)]
    return any(fnmatch.fnmatchcase(run, one) for one in patterns for run in runs)


def complain(names: list[str], reason: str) -> int:
    for name in names:
        print(f"tar: {name}: {reason}", file=sys.stderr)
    return 2 if names else 0


def described(entry: tarfile.TarInfo) -> str:
    kind = "d" if entry.isdir() else "l" if entry.issym() else "-"
    owner = f"{entry.uname or entry.uid}/{entry.gname or entry.gid}"
    when = time.strftime("%Y-%m-%d %H:%M", time.gmtime(entry.mtime))
    ending = f" -> {entry.linkname}" if entry.issym() else "/" * entry.isdir()
    return f"{kind}{stat.filemode(entry.mode)[1:]} {owner} {entry.size:9} {when} {entry.name}{ending}"


def main() -> int:
    words = sys.argv[2:]
    if words and not words[0].startswith("-"):
        # The old form gives all the letters first, and their values after them.
        letters = words.pop(0)
        words[:0] = [word for letter in letters for word in [f"-{letter}", *([words.pop(0)] if letter in "fC" else [])]]
    known = "cxtzjvf:C:", ["exclude=", "strip-components="]
    pairs, names = getopt.gnu_getopt(words, *known)
    # These apply only to the names after them.
    late = getopt.gnu_getopt(getopt.getopt(words, *known)[1], *known)[0]
    if any(key in ("-C", "--exclude") for key, _ in late):
        sys.exit(REFUSED)
    options = dict(pairs)
    excluded = [value for key, value in pairs if key == "--exclude"]
    archive, folder = options.get("-f", "-"), options.get("-C", ".")
    is_listed = "-t" in options or "-v" in options
    if [key for key, _ in pairs].count("-C") > 1 or ("-v" in options and "-c" in options and archive == "-"):
        sys.exit(REFUSED)
    if len({"-c", "-t", "-x"} & set(options)) != 1:
        raise tarfile.TarError("give one of -c, -t and -x")

    def show(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        if "-t" in options and "-v" in options:
            print(described(entry))
        elif is_listed:
            print(entry.name + "/" * entry.isdir())
        return entry

    def prepare(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        entry.uname = entry.gname = "root"
        source = os.path.join(folder, entry.name)
        if archive == "-" and os.path.isfile(source) and os.lstat(source).st_ino == os.fstat(1).st_ino:
            print(f"tar: {entry.name}: file is the archive; not dumped", file=sys.stderr)
            return None
        return None if fits(entry.name, excluded) else show(entry)

    if "-c" in options:
        if not names:
            raise tarfile.TarError("Cowardly refusing to create an empty archive")
        if "-v" in options and any(name.startswith(("/", "..")) for name in names):
            sys.exit(REFUSED)
        missing = [name for name in names if not os.path.lexists(os.path.join(folder, name))]
        packing = "gz" if "-z" in options else "bz2" if "-j" in options else ""
        target = {"fileobj": sys.stdout.buffer} if archive == "-" else {"name": archive}
        with tarfile.open(mode=f"w|{packing}", format=tarfile.GNU_FORMAT, **target) as result:
            for name in names:
                if name not in missing:
                    result.add(os.path.join(folder, name), re.sub(r"^(.*/)?\.\.(/|$)", "", name).rstrip("/") or ".", filter=prepare)
        return complain(missing, "Cannot stat: No such file or directory")
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"{folder}: Cannot open: No such file or directory")
    folders, missing = [], names
    for entry in (source := tarfile.open(fileobj=sys.stdin.buffer if archive == "-" else open(archive, "rb"), mode="r|*")):
        parts = entry.name.strip("/").split("/")[int(options.get("--strip-components", 0)) :]
        asked = [name for name in names if f"{entry.name}/".startswith(f"{name.rstrip('/')}/")]
        missing = [name for name in missing if name not in asked]
        if (names and not asked) or fits(entry.name, excluded) or not parts or not show(entry) or "-t" in options:
            continue
        if ".." in parts or not (entry.isdir() or entry.isfile() or entry.issym()):
            sys.exit(REFUSED)
        path = os.path.join(folder, *parts)
        os.makedirs(path if entry.isdir() else os.path.dirname(path), exist_ok=True)
        if not entry.isdir() and os.path.lexists(path):
            os.remove(path)
        if entry.isdir():
            folders.append((path, entry))
        elif entry.issym():
            os.symlink(entry.linkname, path)
        elif entry.isfile():
            with open(path, "wb") as target:
                shutil.copyfileobj(source.extractfile(entry), target)
            os.chmod(path, entry.mode)
            os.utime(path, (entry.mtime, entry.mtime))
    # Only now, since what is put in a folder changes its time.
    for path, entry in reversed(folders):
        os.chmod(path, entry.mode)
        os.utime(path, (entry.mtime, entry.mtime))
    return complain(missing, "Not found in archive")


try:
    sys.exit(main())
except getopt.GetoptError:
    sys.exit(REFUSED)
except (OSError, tarfile.TarError) as error:
    print(f"tar: {error}", file=sys.stderr)
    sys.exit(2)
