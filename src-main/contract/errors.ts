/** An error as it is logged, printed and sent to the window. */
export interface Problem {
  code: string
  message: string
  hint?: string
  /** The raw cause, for someone who knows the system. */
  details?: string
}

/** A failure that a user can act on: `message` says what is wrong and `hint` what to do about it. */
export class BotyardError extends Error {
  override name = 'BotyardError'
  readonly details?: string

  constructor(
    readonly code: string,
    message: string,
    readonly hint?: string,
    options?: ErrorOptions & { details?: string },
  ) {
    super(message, options)
    this.details = options?.details
  }
}

/** The call, or a file that it names, is wrong. The command line exits with 2 for these and 1 for the rest. */
export class InputError extends BotyardError {}

export function isDiskFull(error: unknown): error is Error & { path?: string } {
  return error instanceof Error && 'code' in error && (error.code === 'ENOSPC' || error.code === 'EDQUOT')
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function toProblem(error: unknown): Problem {
  if (error instanceof BotyardError) {
    const { code, message, hint, details } = error
    return { code, message, hint, ...(details && { details }) }
  }
  if (isDiskFull(error)) {
    const message = error.path ? `The disk that holds ${error.path} is full.` : 'The disk is full.'
    return { code: 'disk-full', message, hint: 'Free some space, then try again.' }
  }
  return { code: 'unexpected', message: messageOf(error) }
}

/** Something that is stored and cannot be opened, such as a run from a newer Botyard. */
export interface Unreadable {
  id: string
  problem: Problem
}

export const stopped = () => new BotyardError('stopped', 'Stopped')

export interface BrokenFile {
  file: string
  problem: Problem
}

/** The files of one kind. One that cannot be read does not hide the rest. */
export interface Listing<Item> {
  items: Item[]
  broken: BrokenFile[]
}

/** For work whose failure only means that there is no value. */
export function orUndefined<Value>(work: () => Value): Value | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
