import { BotyardError, messageOf } from '../../contract/errors.ts'
import { errorCode } from '../../platform/files.ts'
import { SshFailure } from './ssh-agent.ts'

const NOT_FOUND = 404

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | undefined)?.statusCode
}

/** `undefined` when the engine has no such thing. */
export const ifFound = <Value>(attempt: Promise<Value>) =>
  attempt.catch((error: unknown) => (statusOf(error) === NOT_FOUND ? undefined : Promise.reject(error as Error)))

/** The engine's own words, without dockerode's guess at what the status means. */
export function causeOf(error: unknown): string {
  return messageOf(error)
    .replace(/^\(HTTP code \d+\) [^-]*- /, '')
    .trim()
}

/** Turns what dockerode throws into an error with a remedy. Anything else passes through. */
export function explain(error: unknown): unknown {
  if (error instanceof BotyardError) return error
  const failure = (code: string, message: string, hint: string) =>
    new BotyardError(code, message, hint, { cause: error })
  if (error instanceof SshFailure) {
    const message = `The SSH connection to Docker failed: ${error.message}.`
    return failure('docker-stopped', message, 'Check the connection, then run again.')
  }
  const { syscall } = error as NodeJS.ErrnoException
  if (syscall === 'connect' || errorCode(error) === 'ECONNRESET' || errorCode(error) === 'EPIPE') {
    return failure('docker-stopped', 'Docker stopped answering.', 'Start Docker, then run again.')
  }
  if (statusOf(error) === undefined) return error
  const cause = causeOf(error)
  if (/"bash".*not found/.test(cause)) {
    return new BotyardError('no-shell', 'The image has no bash.', 'Use an image that has bash and coreutils.')
  }
  if (/is not running|No such container/i.test(cause)) {
    const hint = 'It may have run out of memory (memory_mb under [sandbox] in config.toml), or been removed by hand.'
    return failure('sandbox-lost', 'The sandbox ended while the run was going.', hint)
  }
  return failure('docker-failed', `Docker refused: ${cause}`, 'Run "botyard doctor" to check it.')
}
