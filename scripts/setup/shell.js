import { spawn, spawnSync } from 'node:child_process'
import { constants } from 'node:os'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

/** Progress goes to standard error, because standard output belongs to the command that the user asked for. */
export function say(text) {
  process.stderr.write(`${text}\n`)
}

export function hasProgram(name) {
  return spawnSync(name, ['--help'], { stdio: 'ignore' }).error === undefined
}

export function npm(...args) {
  const options = { cwd: root, stdio: ['ignore', process.stderr, process.stderr] }
  // On Windows npm is a batch file, which only a shell can start.
  const { status } =
    process.platform === 'win32'
      ? spawnSync(`npm ${args.join(' ')}`, { ...options, shell: true })
      : spawnSync('npm', args, options)
  if (status !== 0) throw new Error(`"npm ${args.join(' ')}" failed.`)
}

/** Runs a program on this terminal and gives its exit status. A signal is the program's to handle, so it can clean up. */
export function handOver(program, args, options) {
  const child = spawn(program, args, { stdio: 'inherit', ...options })
  // A terminal sends Ctrl+C to the child too, and a second one would read as "stop without cleaning up".
  const inTerminal = process.stdin.isTTY || process.stderr.isTTY
  const forward = (signal) => (signal === 'SIGINT' && inTerminal) || child.kill(signal)
  const signals = ['SIGINT', 'SIGTERM']
  for (const signal of signals) process.on(signal, forward)
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('exit', (status, signal) => resolve(status ?? 128 + constants.signals[signal]))
  }).finally(() => signals.forEach((signal) => process.off(signal, forward)))
}

export async function runScript(main) {
  try {
    process.exitCode = await main()
  } catch (error) {
    say(error.message)
    process.exitCode = 1
  }
}
