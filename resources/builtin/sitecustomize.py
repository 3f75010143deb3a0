"""Adds what WASI lacks: a current folder, and the modes of files. See wasi.ts for the other side."""
import os
from collections.abc import Callable

os.chdir(os.environ["PWD"])


def with_mode(stat: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
    def mended(*args: object, **options: object) -> os.stat_result:
        (kind, inode, mode, *rest), more = stat(*args, **options).__reduce__()[1]
        return os.stat_result((kind | mode, inode, 1, *rest), more)

    if stat in os.supports_follow_symlinks:
        os.supports_follow_symlinks.add(mended)
    return mended


def chmod(path: str, mode: int, *, follow_symlinks: bool = True) -> None:
    # What scandir says of an entry has no mode, and shutil hands that on.
    if mode & 0o777:
        os.link(path, f"/dev/mode/{mode & 0o777}")


def access(path: str, wanted: int, **_: object) -> bool:
    return os.path.exists(path) and (not wanted & os.X_OK or bool(os.stat(path).st_mode & 0o111))


os.stat, os.lstat, os.fstat = map(with_mode, (os.stat, os.lstat, os.fstat))
os.chmod, os.access = chmod, access
