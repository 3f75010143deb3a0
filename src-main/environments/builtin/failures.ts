import { messageOf } from '../../contract/errors.ts'
import { errorCode } from '../../platform/files.ts'
import { reasonOf } from './fs-error.ts'

/** Ends one command with this message and status. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly status = 2,
  ) {
    super(message)
  }
}

/** Ends the whole script, and no redirection hides it, so that nothing goes on with a result that may be wrong. */
export class Refusal extends Error {
  /** The command that refused. */
  from?: string
}

/** For whatever is not known to work as it does in bash with the GNU tools. */
export const unsupported = (what: string) =>
  new Refusal(`${what} is not supported in the built-in sandbox, so the command ends here. Use python3 instead.`)

/** What `exit`, `return`, `break` and `continue` throw. `count` is a status, or a number of loops. */
export class Jump extends Error {
  constructor(
    readonly kind: 'exit' | 'return' | 'break' | 'continue',
    public count: number,
  ) {
    super()
  }
}

/** The system's own messages name paths on the host, which are none of the bot's business. */
export function describeError(error: unknown): string {
  const { sandboxPath = 'a file' } = error as { sandboxPath?: string }
  return errorCode(error) ? `${sandboxPath}: ${reasonOf(errorCode(error))}` : messageOf(error)
}
