import type { GuardRule } from '../../contract/settings.ts'

/** `title` labels a tick box. The model reads the rest; backticks in `alternative` hold commands it may run. */
export const guardRules: Record<GuardRule, { title: string; brief: string; reason: string; alternative: string }> = {
  'recursive-delete': {
    title: 'Deleting a folder with everything in it',
    brief: 'rm -r',
    reason: 'A recursive rm deletes a whole folder for good, and one wrong path loses work.',
    alternative:
      'Move the folder out of the way with `mv DIR "$(mktemp -d)"`, ' +
      'or delete files by name with `rm FILE` and then the empty folder with `rmdir DIR`.',
  },
  'find-delete': {
    title: 'Deleting whatever a search finds',
    brief: 'find -delete',
    reason: 'find -delete removes every match before you have seen what matches.',
    alternative:
      'List the matches with `find DIR -maxdepth 3 -name "PATTERN"`, then delete those you mean with `rm FILE`.',
  },
  'unbounded-find': {
    title: 'Searching folders with no depth limit',
    brief: 'find without -maxdepth',
    reason: 'find without -maxdepth can take very long and print more than you can read.',
    alternative: 'Limit the depth, and raise it if you need to: `find DIR -maxdepth 3 -name "PATTERN"`.',
  },
  'recursive-list': {
    title: 'Listing every folder inside a folder',
    brief: 'ls -R',
    reason: 'A recursive ls can print more than you can read.',
    alternative: 'List one folder with `ls -la DIR`, or a few levels with `find DIR -maxdepth 2`.',
  },
  'unbounded-tree': {
    title: 'Drawing a folder tree with no depth limit',
    brief: 'tree without -L',
    reason: 'tree without -L can print more than you can read.',
    alternative: 'Limit the depth with `tree -L 2 DIR`, or use `find DIR -maxdepth 2`.',
  },
  'git-clean': {
    title: 'Deleting files that git does not track',
    brief: 'git clean',
    reason: 'git clean deletes untracked files, which git cannot bring back.',
    alternative:
      'See what would go with `git clean -nd`, then delete by name with `rm FILE`. ' +
      'Or set all uncommitted work aside, untracked files included, with `git stash push --include-untracked`.',
  },
  'git-reset-hard': {
    title: 'Throwing away uncommitted changes',
    brief: 'git reset --hard',
    reason: 'git reset --hard throws away uncommitted changes for good.',
    alternative:
      'Set the changes aside with `git stash push`. To move to another commit as well, ' +
      'follow it with `git reset --keep COMMIT`.',
  },
  'device-write': {
    title: 'Writing straight to a disk',
    brief: 'writing to a device',
    reason: 'Writing to a device overwrites whatever is stored on it.',
    alternative: 'Write to an ordinary file instead, as in `dd if=/dev/zero of=disk.img bs=1M count=64`.',
  },
  'format-disk': {
    title: 'Formatting or wiping a disk',
    brief: 'formatting a disk',
    reason: 'Formatting or wiping a device destroys everything on it.',
    alternative: 'Work on an image file, named in full: `truncate -s 64M disk.img && mkfs.ext4 disk.img`.',
  },
  'interactive-program': {
    title: 'Opening an editor, pager or live monitor',
    brief: 'editors and pagers',
    reason: 'This program is driven from a keyboard, and nobody can type into this shell.',
    alternative:
      'Read with `cat FILE`, edit with `sed -i "s/OLD/NEW/" FILE`, write with `printf "%s\\n" "TEXT" > FILE`, ' +
      'and list processes with `ps aux`.',
  },
}
