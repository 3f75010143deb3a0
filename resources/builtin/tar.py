"""The built-in sandbox's tar."""
import fnmatch
import getopt
import os
import shutil
import sys
import tarfile

REFUSED = 99


def fits(name: str, patterns: list[str]) -> bool:
    parts = name.split("/")
    return any(fnmatch.fnmatchcase("/".join(parts[at:]), one) for one in patterns for at in range(len(parts)))


def main() -> None:
    words = sys.argv[2:]
    if words and not words[0].startswith("-"):
        # The old form gives all the letters first, and their values after them.
        letters = words.pop(0)
        words[:0] = [word for letter in letters for word in [f"-{letter}", *([words.pop(0)] if letter in "fC" else [])]]
    pairs, names = getopt.gnu_getopt(words, "cxtzjvf:C:", ["exclude=", "strip-components="])
    options = dict(pairs)
    excluded = [value for key, value in pairs if key == "--exclude"]
    archive, folder = options.get("-f", "-"), options.get("-C", ".")
    is_listed = "-t" in options or "-v" in options
    if [key for key, _ in pairs].count("-C") > 1 or ("-v" in options and ("-t" in options or archive == "-")):
        sys.exit(REFUSED)

    def show(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        if is_listed:
            print(entry.name + "/" * entry.isdir())
        return entry

    def prepare(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if fits(entry.name, excluded) else show(entry)

    if "-c" in options:
        packing = "gz" if "-z" in options else "bz2" if "-j" in options else ""
        target = {"fileobj": sys.stdout.buffer} if archive == "-" else {"name": archive}
        with tarfile.open(mode=f"w|{packing}", format=tarfile.GNU_FORMAT, **target) as result:
            for name in names:
                result.add(os.path.join(folder, name), name.rstrip("/"), filter=prepare)
        return
    if names or not ("-t" in options or "-x" in options):
        sys.exit(REFUSED)
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"{folder}: Cannot open: No such file or directory")
    for entry in (source := tarfile.open(fileobj=sys.stdin.buffer if archive == "-" else open(archive, "rb"), mode="r|*")):
        parts = entry.name.strip("/").split("/")[int(options.get("--strip-components", 0)) :]
        if fits(entry.name, excluded) or not parts or not show(entry) or "-t" in options:
            continue
        if ".." in parts or not (entry.isdir() or entry.isfile() or entry.issym()):
            sys.exit(REFUSED)
        path = os.path.join(folder, *parts)
        os.makedirs(path if entry.isdir() else os.path.dirname(path), exist_ok=True)
        if not entry.isdir() and os.path.lexists(path):
            os.remove(path)
        if entry.issym():
            os.symlink(entry.linkname, path)
        elif entry.isfile():
            with open(path, "wb") as target:
                shutil.copyfileobj(source.extractfile(entry), target)
            os.chmod(path, entry.mode)
            os.utime(path, (entry.mtime, entry.mtime))


try:
    main()
except getopt.GetoptError:
    sys.exit(REFUSED)
except (OSError, tarfile.TarError) as error:
    print(f"tar: {error}", file=sys.stderr)
    sys.exit(2)
