import { once } from 'node:events'
import type { Watch } from '../../agent/environment.ts'
import type { ToolNeeds } from '../tool-needs.ts'
import { HostTool } from './host-tool.ts'

interface Shared {
  tool: HostTool
  users: number
  /** Starting or stopping. It never rejects. */
  busy?: Promise<unknown>
}

export interface Lease {
  tool: HostTool
  /** Rejects when the uninstall list fails. */
  release(): Promise<void>
}

const inUse = new Map<string, Shared>()

/**
 * Bots that use a tool at the same time, such as a parent and its child, share one install. Otherwise the first to
 * finish would uninstall it under the others. A start that fails is uninstalled before this rejects.
 */
export async function leaseHostTool(needs: ToolNeeds, { progress, signal }: Watch): Promise<Lease> {
  const key = JSON.stringify([needs.tool.file, needs.host?.fingerprint, needs.host?.isTrusted, needs.variables])
  for (let busy; (busy = inUse.get(key)?.busy);) {
    signal.throwIfAborted()
    await Promise.race([busy, once(signal, 'abort')])
  }
  const shared = inUse.get(key) ?? { tool: new HostTool(needs), users: 0 }
  inUse.set(key, shared)

  function occupy(work: () => Promise<void>): Promise<void> {
    const done = work().finally(() => {
      shared.busy = undefined
      if (shared.users === 0) inUse.delete(key)
    })
    shared.busy = done.catch(() => {})
    return done
  }

  if (++shared.users === 1) {
    await occupy(() =>
      shared.tool.start({ progress, signal }).catch(async (error: unknown) => {
        shared.users = 0
        await shared.tool.stop(progress).catch((failure: Error) => progress.notice('warning', failure.message))
        throw error
      }),
    )
  }
  const release = () => (--shared.users === 0 ? occupy(() => shared.tool.stop(progress)) : Promise.resolve())
  return { tool: shared.tool, release }
}
