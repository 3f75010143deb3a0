import { setTimeout } from 'node:timers/promises'
import { Redactor } from '../agent/redactor.ts'
import { MASK } from '../agent/token-rules.ts'
import type { Tool } from '../agent/tool.ts'
import type { NewRunEvent, Observation } from '../contract/run-events.ts'
import { deferred, unlessAborted } from '../platform/async.ts'
import { FolderSecrets } from './folder-secrets.ts'
import type { Plan } from './plan.ts'

type Emit = (event: NewRunEvent) => void

export const OWN_KEY = "one of Botyard's own keys"
/** A keyring that is locked may wait for the user. */
const KEYS_PATIENCE_MS = 3000
/** Such a call may come upon a secret anywhere, so it waits until all of the folder has been searched. */
const MAY_READ_WIDELY =
  /env|key|pem|id_|\*|\b(grep|rg|find|xargs|tar|zip|git|diff|python3?|node|npm|make|(ba)?sh)\b|\.sh\b/i

const HOLDS_MASK: Observation = {
  status: 'blocked',
  text: [
    'This call was not run.',
    `REASON: ${MASK} stands for a value that is withheld from you. Writing it would destroy the real one.`,
    'ALTERNATIVE: Leave those lines as they are. Change only the others, with sed or edit_file, or append to the file.',
  ].join('\n'),
}

/** Keeps a run's secrets from the model and the log, and their mask out of the user's files. */
export class Secrecy {
  readonly redactor: Redactor
  private readonly inFolder: FolderSecrets
  /** Resolves once the top of the folder has been searched. */
  readonly nearby: Promise<unknown>
  private readonly everywhere: Promise<unknown>
  /** Below the top of the folder, the search would slow the sandbox's start. */
  private readonly mayGoBelow = deferred()
  private readonly told = new Set<string>()

  constructor({ request, settings }: Plan, toolVariables: string[], modelKeys: string[], otherKeys: Promise<string[]>) {
    this.inFolder = new FolderSecrets(settings.folder, settings.allow_secrets_in ?? [])
    const redactor = (this.redactor = new Redactor(toolVariables, this.inFolder.find))
    redactor.add(modelKeys, OWN_KEY)
    const { promise: top, resolve: onTop } = deferred()
    const pause = () => (onTop(), this.mayGoBelow.promise)
    this.everywhere = this.inFolder.search(redactor.add.bind(redactor), pause, request.onlyFile).then(onTop)
    const keys = otherKeys.then((keys) => redactor.add(keys, OWN_KEY))
    this.nearby = Promise.all([top, Promise.race([keys, setTimeout(KEYS_PATIENCE_MS, undefined, { ref: false })])])
  }

  /** `sawMask`: the model has met the mask in an earlier run. */
  guard(tool: Tool, emit: Emit, sawMask: boolean): Tool {
    this.mayGoBelow.resolve()
    const holdsMask = (input: unknown) => (sawMask || this.redactor.hasMasked) && JSON.stringify(input).includes(MASK)
    return {
      ...tool,
      summarize: (input) => tool.summarize(input),
      refuse: (input) => (tool.name !== 'delegate' && holdsMask(input) ? HOLDS_MASK : tool.refuse?.(input)),
      run: async (input, signal) => {
        const searched =
          (tool.name === 'read_document' || MAY_READ_WIDELY.test(JSON.stringify(input))) && this.everywhere
        await unlessAborted(Promise.all([this.nearby, searched]), signal)
        const result = await tool.run(input, signal)
        const text = this.redactor.text(result.text)
        this.tell(emit)
        return { ...result, text }
      },
    }
  }

  /** Says what has been withheld since it last did. */
  tell(emit: Emit): void {
    const fresh = [...this.redactor.withheld].filter((source) => !this.told.has(source))
    if (fresh.length === 0) return
    for (const source of fresh) this.told.add(source)
    const text = `Withheld from the model and the log: ${new Intl.ListFormat('en-GB').format(fresh)}.`
    emit({ type: 'notice', level: 'info', text, withheld: fresh })
  }

  stop(): void {
    this.inFolder.stop()
  }
}
