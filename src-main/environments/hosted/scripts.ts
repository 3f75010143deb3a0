import { randomBytes } from 'node:crypto'
import { quote } from '../../platform/escape.ts'
import { QUIET, record } from '../shell/scripts.ts'

/** Every process that a run starts inherits this variable, which is how they are all found again. */
const markOf = (id: string) => `BOTYARD_SANDBOX=${id}`

/** Once this file is in a scratch folder, the folder may hold work, and outlives a crash. */
export const keepFile = (root: string) => quote(`${root}/.keep`)

/** For a shell. It tells of its own end, since a pod reports none while a background job holds the streams. */
export const marked = (id: string, script: string, home?: string) =>
  `export ${markOf(id)} ${QUIET.join(' ')} ${home ? `HOME=${home}` : ''}; exec 3>&2 2>/dev/null
bash --norc -c ${quote(script)} 2>&3 3>&-
printf '\\0${record.gone}\\0' >&3`

/** macOS has no /proc. Its `ps` also shows this script, so the brackets keep the pattern from finding itself. */
export const endProcesses = (id: string) => `
mark='${markOf(id).replace('=', '[=]')}'
for _ in {1..50}; do
  if [[ -e /proc/self ]]; then found=$(grep -las "$mark" /proc/[0-9]*/environ)
  else found=$(ps -AEww -o pid= -o command= | grep "$mark" | awk '{ print $1 }'); fi
  [[ $found ]] || break
  kill -KILL \${found//[^0-9$'\\n']/} 2>/dev/null
done; :`

export const removeScratch = (root: string) =>
  `rm -rf -- ${quote(root)} 2>/dev/null || { chmod -R u+rwx -- ${quote(root)}; rm -rf -- ${quote(root)}; }`

/** Prints where the scratch folder will be. */
export function survey(id: string, scratchParent?: string): string {
  const parent = scratchParent ? quote(scratchParent.replace(/^~(\/|$)/, './')) : '"${TMPDIR:-/var/tmp}"'
  return `cd ~ 2>/dev/null; mkdir -p -- ${parent} && cd -P -- ${parent} && echo "\${PWD%/}/botyard-${id}"`
}

/**
 * Runs the lines that we send it, and so can kill a stuck command without a fork. When its input ends, however that
 * came about, it ends the run's processes, and removes a scratch folder that holds no work yet.
 * It keeps its output streams open, since containerd ends the input of a process that closes them.
 */
export const keeper = (id: string, root: string) => `
trap : HUP INT TERM PIPE
exec 8>&1 9>&2 >/dev/null 2>&1
cd /
while IFS= read -r __line; do eval "$__line"; done
${endProcesses(id)}
${root && `[[ -e ${keepFile(root)} ]] || { ${removeScratch(root)}; }`}`

/**
 * Keeps a script alive until all that it printed has arrived. A container runtime drops the output that is still on its
 * way shortly after a process exits, and reports success all the same.
 */
export function withReceipt(script: string) {
  const mark = Buffer.from(randomBytes(16).toString('hex'))
  return {
    script: `{ ${script}\n} || exit; printf %s ${mark.toString()}; read -r _; exit 0`,
    /** The script's own output. `acknowledge` must end its input. */
    async *output(printed: AsyncIterable<Buffer>, acknowledge: () => void): AsyncGenerator<Buffer> {
      let held: Buffer = Buffer.alloc(0)
      for await (const piece of printed) {
        const all = Buffer.concat([held, piece])
        held = all.subarray(-mark.length)
        if (all.length > mark.length) yield all.subarray(0, -mark.length)
        if (held.equals(mark)) acknowledge()
      }
    },
  }
}
