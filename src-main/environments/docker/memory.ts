import type { ShellSession } from '../shell/shell-session.ts'

/** Of cgroup versions 2 and 1. Only builtins read them, since nothing else may be able to start. */
const COUNTERS = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control']
const READ_COUNTERS = COUNTERS.map((file) => `[[ ! -r ${file} ]] || builtin echo "$(<${file})"`).join('\n')

/** How many of the container's processes the kernel has killed for lack of memory. */
export async function memoryKillsIn(shell: ShellSession, signal: AbortSignal): Promise<number> {
  let output = ''
  await shell.execute(READ_COUNTERS, { timeoutSeconds: 5, signal, onOutput: (text) => (output += text) })
  return Number(/^oom_kill (\d+)/m.exec(output)?.[1] ?? 0)
}

export const outOfMemory = (memoryMb: number) =>
  `The sandbox ran out of memory at its limit of ${memoryMb} MB (memory_mb under [sandbox] in config.toml).`
