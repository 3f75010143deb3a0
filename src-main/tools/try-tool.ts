import { addAbortSignal } from 'node:stream'
import type { Environment, FileCopy, Progress } from '../agent/environment.ts'
import { Redactor } from '../agent/redactor.ts'
import { BotyardError } from '../contract/errors.ts'
import type { TerminalSize } from '../contract/workbench.ts'
import { withStateFolder } from './state-folder.ts'
import { setUpTools, startOptionsFor, type ToolNeeds } from './tool-needs.ts'
import type { WorkbenchSession } from './workbench-session.ts'

/** So much of what may be the start of a secret is shown at once. Otherwise a typed letter could get no echo. */
const SHOWN_EARLY = 3

interface Trial {
  needs: ToolNeeds
  samples: FileCopy[]
  size: TerminalSize
  progress: Progress
  session: WorkbenchSession
}

/** Prepares a sandbox as a run would, and gives its shell to a person. Resolves when they leave the shell. */
export function tryTool(environment: Environment, { needs, samples, size, progress, session }: Trial): Promise<void> {
  const { signal } = session
  return withStateFolder(environment, async (stateFolder) => {
    if (!environment.openTerminal) throw new BotyardError('needs-docker', 'This sandbox has no terminal.')
    for (const warning of needs.warnings) progress.notice('warning', warning)
    await environment.start({ ...startOptionsFor([needs], samples), stateFolder, progress, signal })
    await setUpTools(environment, [needs], { progress, signal })

    const shell = await environment.openTerminal(size, signal)
    const mask = liveMask(new Redactor(Object.values(needs.variables)))
    session.attach(shell)
    for await (const text of addAbortSignal(signal, shell.output)) {
      session.emit({ type: 'output', text: mask(text as string) })
      await session.caughtUp()
    }
  })
}

export function liveMask(redactor: Redactor): (piece: string) => string {
  const stream = redactor.stream()
  let shownEarly = ''
  return (piece) => {
    const safe = stream.push(piece)
    const held = stream.end()
    const released = safe + stream.push(held)
    const early = held.slice(0, SHOWN_EARLY)
    const text = released + early
    const fresh = text.startsWith(shownEarly) ? text.slice(shownEarly.length) : text
    shownEarly = early
    return fresh
  }
}
