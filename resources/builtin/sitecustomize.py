"""Adds what WASI lacks: a current folder, and the modes of files. See wasi.ts for the other side."""
import os
import sys
from collections.abc import Callable

os.chdir(os.environ["PWD"])
sys.argv[0] = os.environ.pop("BOTYARD_SCRIPT", sys.argv[0])
UMASK = 0o022
plain_open, plain_mkdir = os.open, os.mkdir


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


def open_with_mode(path: str, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    is_new = flags & os.O_CREAT and dir_fd is None and not os.path.exists(path)
    descriptor = plain_open(path, flags, mode, dir_fd=dir_fd)
    if is_new:
        chmod(path, mode & ~UMASK)
    return descriptor


def mkdir(path: str, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    plain_mkdir(path, mode, dir_fd=dir_fd)
    if mode != 0o777 and dir_fd is None:
        chmod(path, mode & ~UMASK)


def access(path: str, wanted: int, **_: object) -> bool:
    return os.path.exists(path) and (not wanted & os.X_OK or bool(os.stat(path).st_mode & 0o111))


os.stat, os.lstat, os.fstat = map(with_mode, (os.stat, os.lstat, os.fstat))
os.supports_dir_fd.update({open_with_mode, mkdir})
os.chmod, os.access, os.open, os.mkdir = chmod, access, open_with_mode, mkdir
