"""The built-in sandbox's zip and unzip. The first argument says which."""
import fnmatch
import os
import shutil
import sys
import time
import zipfile
from collections.abc import Iterator

TOOL = sys.argv[1]
REFUSED = 99


def fail(message: str, status: int) -> None:
    print(f"{TOOL}: {message}", file=sys.stderr)
    sys.exit(status)


def read_arguments(letters: str) -> tuple[str, list[str], list[str], str]:
    """Returns the flags, the names, the patterns after -x, and the folder after -d."""
    flags, names, excluded, folder = "", [], [], ""
    current, rest = names, iter(sys.argv[2:])
    for word in rest:
        if word == "-x":
            current = excluded
        elif word == "-d" and TOOL == "unzip":
            folder = next(rest, "")
        elif not word.startswith("-"):
            current.append(word)
        elif len(word) > 1 and set(word[1:]) <= set(letters):
            flags += word[1:]
        else:
            sys.exit(REFUSED)
    if not names:
        fail("no archive was named", 2)
    return flags, names, excluded, folder


def fits(name: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def below(path: str, is_deep: bool) -> Iterator[str]:
    yield path
    if is_deep and os.path.isdir(path):
        for name in sorted(os.listdir(path)):
            yield from below(os.path.join(path, name), True)


def pack() -> None:
    flags, (archive, *paths), excluded, _ = read_arguments("rqjX9")
    if excluded and "j" in flags:
        sys.exit(REFUSED)
    archive += "" if "." in os.path.basename(archive) else ".zip"
    excluded = [pattern.removeprefix("./") for pattern in excluded]
    new: dict[str, str] = {}
    for path in [one for top in paths for one in below(top, "r" in flags)]:
        is_folder = os.path.isdir(path)
        name = os.path.basename(path) if "j" in flags else os.path.normpath(path).lstrip("/") + "/" * is_folder
        if not os.path.exists(path):
            print(f"zip warning: name not matched: {path}", file=sys.stderr)
        elif new.get(name, path) != path:
            fail(f"cannot repeat names in zip file: {name}", 16)
        elif not (name == "./" or fits(name, excluded) or (is_folder and "j" in flags)):
            if os.path.abspath(path) != os.path.abspath(archive):
                new[name] = path
    if not new:
        fail("Nothing to do!", 12)
    old = zipfile.ZipFile(archive) if os.path.exists(archive) else None
    draft = f"/tmp/zip{os.urandom(6).hex()}"
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as result:
        for entry in old.infolist() if old else []:
            if entry.filename not in new:
                result.writestr(entry, old.read(entry))
        for name, path in new.items():
            result.write(path, name)
            if "q" not in flags:
                print(f"  adding: {name}")
    os.replace(draft, archive)


def unpack() -> None:
    flags, (name, *patterns), excluded, folder = read_arguments("lpqonjt")
    archive = zipfile.ZipFile(name if os.path.isfile(name) else f"{name}.zip")
    entries = [one for one in archive.infolist() if fits(one.filename, patterns or ["*"]) and not fits(one.filename, excluded)]
    is_quiet, status = "q" in flags or "p" in flags, 0
    if not is_quiet:
        print(f"Archive:  {name}")
    if "l" in flags:
        print("  Length      Date    Time    Name\n---------  ---------- -----   ----")
        for entry in entries:
            print("%9d  %d-%02d-%02d %02d:%02d   %s" % (entry.file_size, *entry.date_time[:5], entry.filename))
        total = sum(entry.file_size for entry in entries)
        print(f"---------{'-------':>28}\n{total:9}{'':21}{len(entries)} file{'s' * (len(entries) != 1)}")
    elif "t" in flags:
        if damaged := archive.testzip():
            fail(f"{damaged} is damaged", 2)
        print(f"No errors detected in compressed data of {name}.")
    for entry in [] if "l" in flags or "t" in flags else entries:
        parts = [part for part in entry.filename.split("/") if part not in ("", "..")]
        path = os.path.join(folder, *parts[-1:] if "j" in flags else parts)
        if "p" in flags:
            shutil.copyfileobj(archive.open(entry), sys.stdout.buffer)
        elif entry.is_dir():
            os.makedirs("." if "j" in flags else path or ".", exist_ok=True)
        elif not os.path.lexists(path) or ("o" in flags and "n" not in flags):
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            if os.path.islink(path):
                os.remove(path)
            with archive.open(entry) as source, open(path, "wb") as target:
                shutil.copyfileobj(source, target)
            os.chmod(path, entry.external_attr >> 16)
            os.utime(path, (time.mktime((*entry.date_time, 0, 0, -1)),) * 2)
            if not is_quiet:
                print(f"  inflating: {path}")
        elif "n" not in flags:
            print(f"unzip: {path} exists, and is kept. Give -o to replace it.", file=sys.stderr)
            status = 1
    for pattern in patterns:
        if not any(fits(entry.filename, [pattern]) for entry in entries):
            fail(f"filename not matched: {pattern}", 11)
    sys.exit(status)


try:
    pack() if TOOL == "zip" else unpack()
except (OSError, RuntimeError, zipfile.BadZipFile) as error:
    fail(str(error), 9)
