const reasons: Record<string, string> = {
  EACCES: 'permission denied',
  EBADF: 'bad file descriptor',
  EBUSY: 'device or resource busy',
  EEXIST: 'file already exists',
  EFBIG: 'file too large',
  EINVAL: 'invalid argument',
  EISDIR: 'is a directory',
  ELOOP: 'too many levels of symbolic links',
  ENAMETOOLONG: 'file name too long',
  ENOENT: 'no such file or directory',
  ENOSPC: 'no space left on device',
  ENOTDIR: 'not a directory',
  ENOTEMPTY: 'directory not empty',
  EPERM: 'operation not permitted',
  ESTALE: 'the folder was moved or replaced',
}

/** Worded as GNU's tools do. */
export const reasonOf = (code = '') =>
  (reasons[code] ?? 'input/output error').replace(/^./, (first) => first.toUpperCase())

export function fsError(code: string, path: string): Error {
  return Object.assign(new Error(`${code}: ${reasons[code] ?? 'input/output error'}, '${path}'`), {
    code,
    sandboxPath: path,
  })
}
