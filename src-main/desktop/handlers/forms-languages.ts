import type { Context } from '../context.ts'
import { push, type Handlers } from '../ipc.ts'

export function formLanguageHandlers({ engine, picked }: Context): Handlers<'formLanguages' | 'ocrModels'> {
  const languages = async () => (await engine.forms()).languages
  let downloading: AbortController | undefined
  return {
    async 'ocrModels.follow'() {
      const { models } = await engine.forms()
      models.onProgress = (download) => push('ocrModels.downloading', { download })
      models.onProgress(models.progress)
    },
    'formLanguages.list': async () => (await languages()).list(),
    async 'formLanguages.add'({ code }) {
      downloading?.abort()
      const { signal } = (downloading = new AbortController())
      const onProgress = (completed: number, total: number) =>
        push('formLanguages.downloading', { download: { code, completed, total } })
      onProgress(0, 0)
      try {
        await (await languages()).add(code, { signal, onProgress })
      } catch (error) {
        if (!signal.aborted) throw error
      } finally {
        if (downloading.signal === signal) push('formLanguages.downloading', {})
      }
    },
    'formLanguages.cancel': () => downloading?.abort(),
    async 'formLanguages.addFile'(_input, window) {
      const filters = [{ name: 'Tesseract language data', extensions: ['traineddata', 'gz'] }]
      const [file] = await picked.pick(window, { title: 'Add a language', properties: ['openFile'], filters })
      if (file) await (await languages()).addFile(file)
    },
    'formLanguages.remove': async ({ code }) => void (await (await languages()).remove(code)),
  }
}
