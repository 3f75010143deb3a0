import { shell, type BrowserWindow } from 'electron'
import type { WorkbenchSession } from '../../workbench/session.ts'
import { ToolEditor } from '../../workspace/tool-editor.ts'
import type { Handlers } from '../ipc.ts'
import { askConsentIn } from '../questions.ts'
import type { Context } from './context.ts'

export function toolHandlers({ engine, picked }: Context): Handlers<'tools'> {
  const { workspace, workbench } = engine
  const editor = new ToolEditor(workspace)
  return {
    'tools.list': () => workspace.tools(),
    'tools.entries': () => editor.entries(),
    'tools.create': ({ template, name }) => editor.create(template, name),
    async 'tools.import'({ dropped }, window) {
      const file = await picked.file(window, 'Import a tool', { name: 'Tools', extensions: ['yaml', 'yml'] }, dropped)
      return file ? editor.import(file) : undefined
    },
    'tools.duplicate': (draft) => editor.duplicate(draft),
    'tools.save': ({ basedOn, ...draft }) => editor.save(draft, basedOn),
    'tools.delete': ({ file }) => editor.delete(file),
    'tools.reveal'({ file }) {
      editor.requireListed(file)
      shell.showItemInFolder(file)
    },

    'tools.verify': async ({ rebuild, ...draft }, window) =>
      endWithPage(window, (await workbench()).startVerifying(draft, { rebuild, ask: askConsentIn(window) })),
    async 'tools.try'({ sample, size, ...draft }, window) {
      if (sample !== undefined) picked.require(sample)
      return endWithPage(window, (await workbench()).startTrying(draft, { sample, size, ask: askConsentIn(window) }))
    },
    'tools.next': async ({ sessionId }) => (await workbench()).next(sessionId),
    'tools.type': async ({ sessionId, text }) => (await workbench()).session(sessionId)?.type(text),
    'tools.resize': async ({ sessionId, size }) => (await workbench()).session(sessionId)?.resize(size),
    'tools.stop': async ({ sessionId }) => (await workbench()).session(sessionId)?.stop(),
  }

  /** A page that is reloaded, closed or lost could never stop its sandbox. */
  function endWithPage({ webContents }: BrowserWindow, session: WorkbenchSession) {
    const page: NodeJS.EventEmitter = webContents
    const endings = ['did-navigate', 'render-process-gone', 'destroyed']
    const abandon = () => void workbench().then((opened) => opened.abandon(session))
    for (const ending of endings) page.on(ending, abandon)
    void session.finished.then(() => endings.forEach((ending) => page.off(ending, abandon)))
    return { sessionId: session.id }
  }
}
