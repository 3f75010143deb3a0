import { shell, type BrowserWindow } from 'electron'
import type { WorkbenchSession } from '../../wiring/workbench.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { askConsentIn } from '../questions.ts'

export function toolHandlers({ engine, picked }: Context): Handlers<'tools'> {
  const { workspace, workbench } = engine
  const editor = workspace.toolEditor
  return {
    'tools.list': () => workspace.tools(),
    'tools.entries': () => editor.entries(),
    'tools.create': ({ template, name }) => editor.create(template, name),
    async 'tools.import'({ dropped }, window) {
      const filters = [{ name: 'Tools', extensions: ['yaml', 'yml'] }]
      const [file] = dropped
        ? [dropped]
        : await picked.pick(window, { title: 'Import a tool', properties: ['openFile'], filters })
      if (!file) return undefined
      picked.require(file)
      return editor.import(file)
    },
    'tools.duplicate': (draft) => editor.duplicate(draft),
    'tools.save': ({ basedOn, ...draft }) => editor.save(draft, basedOn),
    'tools.delete': ({ file }) => editor.delete(file),
    'tools.reveal'({ file }) {
      editor.requireListed(file)
      shell.showItemInFolder(file)
    },

    'tools.verify': ({ rebuild, ...draft }, window) =>
      endWithPage(window, workbench.startVerifying(draft, { rebuild, ask: askConsentIn(window) })),
    'tools.try'({ sample, size, ...draft }, window) {
      if (sample !== undefined) picked.require(sample)
      return endWithPage(window, workbench.startTrying(draft, { sample, size, ask: askConsentIn(window) }))
    },
    'tools.next': ({ sessionId }) => workbench.next(sessionId),
    'tools.type': ({ sessionId, text }) => workbench.session(sessionId)?.type(text),
    'tools.resize': ({ sessionId, size }) => workbench.session(sessionId)?.resize(size),
    'tools.stop': ({ sessionId }) => workbench.session(sessionId)?.stop(),
  }

  /** A page that is reloaded, closed or lost could never stop its sandbox. */
  function endWithPage({ webContents }: BrowserWindow, session: WorkbenchSession) {
    const page: NodeJS.EventEmitter = webContents
    const endings = ['did-navigate', 'render-process-gone', 'destroyed']
    const abandon = () => void workbench.abandon(session)
    for (const ending of endings) page.on(ending, abandon)
    void session.finished.then(() => endings.forEach((ending) => page.off(ending, abandon)))
    return { sessionId: session.id }
  }
}
