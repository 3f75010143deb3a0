import { parse } from 'unbash'
import { describe, expect, it } from 'vitest'
import { guardRuleSchema } from '../../contract/settings.ts'
import { checkCommand } from './guard.ts'
import { guardRules } from './wording.ts'

const cases = {
  'recursive-delete': {
    refused: ['rm -vfR out', 'rm out --force --rec', 'rm --r out', 'rm -r -- out', 'rm -r -- --help', 'rm -r$more out'],
    allowed: ['rm -fv a.o', 'rm -f -- -rf', 'rm ./-r', 'rm --force report', 'rm -$var a', 'git rm -r --cached out'],
  },
  'find-delete': {
    refused: ['find logs -maxdepth 3 -mtime +7 -delete'],
    allowed: ['find logs -maxdepth 1 -name -delete', 'find -maxdepth 1 -exec echo -delete \\;'],
  },
  'unbounded-find': {
    refused: ['find', 'find -L lib -mindepth 2', 'find lib -name -maxdepth', 'find lib -exec echo -maxdepth 1 \\;'],
    allowed: ['find --version', 'find lib -exec wc {} + -maxdepth 4', 'findmnt', 'which find'],
  },
  'recursive-list': {
    refused: ['ls -alRh', 'ls lib -R', 'ls --recur', 'ls --color -R', 'ls -w 80 -R'],
    allowed: ['ls -lr', 'ls --reverse', 'ls -- -R', 'ls -IREADME', 'ls -I -R', 'ls README', 'grep -R todo lib'],
  },
  'unbounded-tree': {
    refused: ['tree -a lib', 'tree -I LICENSE', 'tree -I -L', 'tree | head'],
    allowed: ['tree -aL 3', 'tree lib -L1', 'tree --version', 'cargo tree', 'pstree'],
  },
  'git-clean': {
    refused: ['git clean --force', 'git -C app -c a=b clean -xf', 'git clean -f -enode_modules', 'git clean -f -- -n'],
    allowed: ['git clean -n', 'git clean -fdn', 'git clean --dry -f', 'git clean -h', 'git -C clean log', 'make clean'],
  },
  'git-reset-hard': {
    refused: ['git reset HEAD~2 --hard', 'git --git-dir .git --no-pager reset -q --har', 'git reset --h'],
    allowed: ['git reset --soft HEAD~', 'git reset', 'git reset -- --hard', 'git log --grep reset --hard'],
  },
  'device-write': {
    refused: [
      ...['dd bs=4M of="/dev/nvme0n1" if=a.iso', 'dd of=/dev/$disk', 'dd of=//dev/shm/../vda', 'cat a.iso >/dev/sdb'],
      ...['{ cat a; } &>> /dev/vda', 'tee /dev/sdb < a.iso', 'cp a.iso /dev/sdb', 'shred -n 1 /dev/sdb'],
    ],
    allowed: [
      ...['dd if=/dev/sdb of=copy.img', 'dd if=a of=/dev/null', 'dd of=/dev/shm/a', 'make >/dev/null 2>&1'],
      ...['echo a >/dev/stderr', 'tee /dev/fd/2', 'cp /dev/null log', 'head </dev/sdb', 'echo a > dev/notes'],
    ],
  },
  'format-disk': {
    refused: ['mkfs -t xfs /dev/vdb', '/sbin/mkfs.vfat "$disk"', 'xargs mkswap', 'wipefs -a /dev/vdb'],
    allowed: ['mkfs.ext4 --help', 'mkfs.ext4 -L "$label" card.img', 'wipefs /dev/vdb', 'man mkfs.xfs'],
  },
  'interactive-program': {
    refused: ['vi', 'nvim +3 a.c', 'nano -w a.c', 'emacs -nw a.c', 'git log | less', 'top', 'htop'],
    allowed: ['vim --version', 'vim -es -c wq a.c', 'emacs -batch -l a.el', 'top -bn1', 'EDITOR=vim env', 'cat .vimrc'],
  },
}

describe.each(guardRuleSchema.options)('%s', (rule) => {
  const { reason, alternative } = guardRules[rule]
  const otherRules = guardRuleSchema.options.filter((other) => other !== rule)

  it.each(cases[rule].refused)('refuses %j until this rule is turned off', (command) => {
    expect(checkCommand(command)).toEqual({ rule, reason, alternative })
    expect(checkCommand(command, otherRules)?.rule).toBe(rule)
    expect(checkCommand(command, [rule])).toBeUndefined()
  })

  it.each(cases[rule].allowed)('allows %j', (command) => {
    expect(checkCommand(command)).toBeUndefined()
  })

  it('suggests only well-formed commands that the guard allows', () => {
    const suggestions = [...alternative.matchAll(/`([^`]+)`/g)].map((match) => match[1])
    expect(suggestions).not.toEqual([])
    for (const suggestion of suggestions) {
      expect(parse(suggestion).errors ?? []).toEqual([])
      expect(checkCommand(suggestion), suggestion).toBeUndefined()
    }
  })
})

it('keeps applying the other rules to a command when one is off', () => {
  expect(checkCommand('find logs -delete', ['find-delete'])?.rule).toBe('unbounded-find')
  expect(checkCommand('find logs -exec rm -r {} +', ['unbounded-find'])?.rule).toBe('recursive-delete')
  expect(checkCommand('rm -r out; vi', ['recursive-delete'])?.rule).toBe('interactive-program')
})
