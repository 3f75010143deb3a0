// A process that applies or undoes a store's changes: `node FILE STORE apply|undo [KILL_AT] [USER_ID]`.
import fs from 'node:fs/promises'
import { syncBuiltinESMExports } from 'node:module'
import { ChangeSet } from '../../src-main/changes/change-set.ts'

const [store, action, killAt, userId] = process.argv.slice(2)
const changes = await ChangeSet.open(store)

let writes = 0
for (const name of ['open', 'mkdir', 'symlink', 'chmod', 'rename', 'unlink', 'rmdir']) {
  const original = fs[name]
  fs[name] = async (...args) => {
    const result = await original(...args)
    const isWrite = name !== 'open' || args[1] === 'wx'
    const inFolder = args.some((arg) => String(arg).startsWith(`${changes.folder}/`))
    if (isWrite && inFolder && ++writes === Number(killAt)) process.kill(process.pid, 'SIGKILL')
    return result
  }
}
syncBuiltinESMExports()

if (userId) {
  process.setgroups([])
  process.setgid(Number(userId))
  process.setuid(Number(userId))
}
console.log(JSON.stringify(await changes[action]()))
