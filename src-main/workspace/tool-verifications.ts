import { hash } from 'node:crypto'
import { mkdir, rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { sourcesIn } from '../common/tool-text.ts'
import type { ToolDraft, ToolEntry } from '../contract/workbench.ts'
import { resolveUserPath } from '../platform/files.ts'
import { holdsNewer, recall, remember } from '../platform/stored-format.ts'

const recordSchema = z.object({ text: z.string(), copies: z.string(), at: z.number() })

/** The text of each tool that last passed Verify. Losing one of these files costs only the mark. */
export class ToolVerifications {
  constructor(private readonly folder: string) {}

  async of(file: string): Promise<ToolEntry['verified']> {
    const record = recall('toolVerification', this.recordOf(file), recordSchema)
    if (!record) return undefined
    const { text, copies, at } = record
    return copies === (await stampCopies({ file, text })) ? { text, at } : undefined
  }

  /** Remembers the draft if `verify` resolves, and no longer vouches for it if that fails. */
  async record(draft: ToolDraft, verify: () => Promise<void>): Promise<void> {
    const copies = await stampCopies(draft)
    if ((await this.of(draft.file))?.text === draft.text) await this.forget(draft.file)
    await verify()
    await mkdir(this.folder, { recursive: true })
    remember('toolVerification', this.recordOf(draft.file), { ...draft, copies, at: Date.now() })
  }

  async forget(file: string): Promise<void> {
    if (!holdsNewer('toolVerification', this.recordOf(file))) await rm(this.recordOf(file), { force: true })
  }

  private recordOf(file: string): string {
    return join(this.folder, `${hash('sha256', file)}.json`)
  }
}

async function stampCopies({ file, text }: ToolDraft): Promise<string> {
  const stamps = sourcesIn(text).map((source) =>
    stat(resolveUserPath(dirname(file), source)).then(
      ({ size, mtimeMs }) => `${size}@${mtimeMs}`,
      () => 'missing',
    ),
  )
  return (await Promise.all(stamps)).join(' ')
}
