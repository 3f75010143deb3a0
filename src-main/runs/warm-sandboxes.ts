import type { OpenedSandbox } from '../agent/environment.ts'
import { warn } from '../platform/async.ts'

const WARM_MS = 15 * 60_000
const MOST_KEPT = 4

/** A finished run's sandbox, in which nothing runs any more. */
export interface WarmSandbox {
  sandbox: OpenedSandbox
  /** Only a run that would build the same may have it. */
  shape: string
  /** Ends the earlier run's claim. Unless `isClean`, the sandbox is left to a later recovery. */
  leave: (isClean: boolean) => Promise<void>
}

/** Never rejects. */
export async function discard({ sandbox, leave }: WarmSandbox): Promise<void> {
  const isGone = await sandbox.environment.stop().then(
    () => true,
    () => false,
  )
  await leave(isGone).catch(warn)
}

/** Keeps sandboxes for a while, for follow-ups. Their runs keep their claims, so a crash is cleared up as any is. */
export class WarmSandboxes {
  private readonly kept = new Map<string, { warm: WarmSandbox; timer: NodeJS.Timeout }>()
  private cooling: Promise<unknown> = Promise.resolve()

  keep(runId: string, warm: WarmSandbox): void {
    this.kept.set(runId, { warm, timer: setTimeout(() => this.cool(runId), WARM_MS).unref() })
    for (const id of [...this.kept.keys()].slice(0, -MOST_KEPT)) this.cool(id)
  }

  take(runId: string): WarmSandbox | undefined {
    const { warm, timer } = this.kept.get(runId) ?? {}
    clearTimeout(timer)
    this.kept.delete(runId)
    return warm
  }

  cool(runId: string): void {
    const warm = this.take(runId)
    if (warm) this.cooling = Promise.all([this.cooling, discard(warm)])
  }

  async close(): Promise<void> {
    for (const id of [...this.kept.keys()]) this.cool(id)
    await this.cooling
  }
}
