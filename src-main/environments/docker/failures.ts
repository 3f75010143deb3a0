import { BotyardError, messageOf } from '../../contract/errors.ts'
import { errorCode } from '../../platform/files.ts'
import { SshFailure } from './ssh-agent.ts'

const NOT_FOUND = 404

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | undefined)?.statusCode
}

/** `undefined` when the engine has no such thing. */
export async function ifFound<Value>(attempt: Promise<Value>): Promise<Value | undefined> {
  try {
    return await attempt
  } catch (error) {
    if (statusOf(error) === NOT_FOUND) return undefined
    throw error
  }
}

/** The engine's own words, without dockerode's guess at what the status means. */
export function causeOf(error: unknown): string {
  return messageOf(error)
    .replace(/^\(HTTP code \d+\) [^-]*- /, '')
    .trim()
}

/** Turns what dockerode throws into an error with a remedy. Anything else passes through. */
export function explain(error: unknown): unknown {
  if (error instanceof BotyardError) return error
  if (error instanceof SshFailure) {
    const message = `The SSH connection to Docker failed: ${error.message}.`
    return new BotyardError('docker-stopped', message, 'Check the connection, then run again.', { cause: error })
  }
  const { syscall } = error as NodeJS.ErrnoException
  if (syscall === 'connect' || errorCode(error) === 'ECONNRESET' || errorCode(error) === 'EPIPE') {
    return new BotyardError('docker-stopped', 'Docker stopped answering.', 'Start Docker, then run again.', {
      cause: error,
    })
  }
  if (statusOf(error) === undefined) return error
  const cause = causeOf(error)
  if (/"bash".*not found/.test(cause)) {
    return new BotyardError('no-shell', 'The image has no bash.', 'Use an image that has bash and coreutils.')
  }
  if (/is not running|No such container/i.test(cause)) {
    const hint = 'It may have run out of memory (memory_mb under [sandbox] in config.toml), or been removed by hand.'
    return new BotyardError('sandbox-lost', 'The sandbox ended while the run was going.', hint, { cause: error })
  }
  return new BotyardError('docker-failed', `Docker refused: ${cause}`, 'Run "botyard doctor" to check it.', {
    cause: error,
  })
}
