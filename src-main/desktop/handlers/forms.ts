import { existsSync } from 'node:fs'
import { shell } from 'electron'
import { InputError } from '../../contract/errors.ts'
import { formExtensions, formTypesInWords, pageInFile } from '../../contract/forms.ts'
import type { Way } from '../../contract/ipc/forms.ts'
import { columnChange } from '../../forms/columns.ts'
import { withoutPrint } from '../../forms/common/kinds.ts'
import { findInputs } from '../../forms/find-inputs.ts'
import { packagePath } from '../../platform/package-path.ts'
import { push, type Handlers } from '../ipc.ts'
import type { Context } from './context.ts'

export function formHandlers({ engine, picked }: Context): Handlers<'forms' | 'formTemplates'> {
  async function inbox() {
    const opened = await engine.inbox()
    opened.onChange ??= (change) => push('forms.changed', change)
    return opened
  }

  async function add(paths: string[], way: Way) {
    const { files, notices } = await findInputs(paths)
    if (files.length > 0) return { ids: await (await inbox()).add(files, way), notices }
    const hint = notices.join(' ') || `Botyard reads ${formTypesInWords} files.`
    throw new InputError('no-forms', 'There are no forms there.', hint)
  }

  return {
    'forms.list': async () => (await inbox()).list(),
    'forms.pickFiles': (_input, window) =>
      picked.pick(window, {
        title: 'Add forms',
        properties: ['openFile', 'multiSelections'],
        filters: [{ name: 'PDFs and pictures', extensions: formExtensions.map((extension) => extension.slice(1)) }],
      }),
    'forms.add'({ paths, ...way }) {
      for (const path of paths) picked.require(path)
      return add(paths, way)
    },
    'forms.addSamples': () => add([packagePath('resources', 'samples', 'forms')], { auto: true }),
    'forms.stop': async () => (await inbox()).stop(),
    'forms.retry': async ({ ids }) => (await inbox()).retry(ids),
    'forms.readAgain': async ({ ids, ...way }) => (await inbox()).readAgain(ids, way),
    'forms.split': async ({ id, page }) => (await inbox()).split(id, page),
    'forms.join': async ({ id }) => (await inbox()).join(id),
    'forms.undoRemove': async ({ ids }) => (await inbox()).undoRemove(ids),
    'forms.restore': async ({ id }) => (await inbox()).restore(id),
    'forms.dismissProblem': async ({ id }) => (await inbox()).dismissProblem(id),
    'forms.remove': async ({ ids }) => (await inbox()).remove(ids),
    async 'forms.reveal'({ id }) {
      const opened = await inbox()
      const original = opened.pathOf(id)
      shell.showItemInFolder(existsSync(original) ? original : opened.fileOf(id))
    },
    async 'forms.open'({ id }) {
      const { found, ...reading } = (await inbox()).readingOf(id)
      return reading
    },
    'forms.results': async ({ ids }) => (await (await inbox()).store.resultsOf(ids)).map(withoutPrint),
    async 'forms.picture'({ id, page }) {
      const opened = await inbox()
      const { result } = opened.readingOf(id)
      const { reader } = await engine.forms()
      return new Uint8Array(await reader.picture(opened.fileOf(id), pageInFile(result, page), result.pages[page - 1]))
    },
    async 'forms.readBox'({ id, field }) {
      const opened = await inbox()
      return (await engine.forms()).readBox(opened.fileOf(id), opened.readingOf(id).result, field)
    },
    'forms.save': async ({ id, ...edit }) => (await inbox()).save(id, edit),

    'formTemplates.list': async () => (await engine.forms()).templates.list(),
    async 'formTemplates.save'({ id, name }) {
      const opened = await inbox()
      await (await engine.forms()).templates.save(name, opened.readingOf(id).result)
      await opened.markAsTemplate(id, name)
    },
    'formTemplates.columns': async ({ name }) => (await (await engine.forms()).templates.load(name)).fields,
    async 'formTemplates.setColumns'({ name, columns }) {
      const { templates } = await engine.forms()
      const template = await templates.load(name)
      const change = columnChange(template, columns)
      await templates.save(name, change(template))
      await (await inbox()).changeCopies(name, change)
    },
    'formTemplates.remove': async ({ name }) => void (await (await engine.forms()).templates.remove(name)),
  }
}

export function formModelHandlers({ engine }: Context): Handlers<'formModel'> {
  let asking: AbortController | undefined
  return {
    'formModel.whatIsSent': async ({ model }) => (await engine.forms()).whatIsSent(model),
    async 'formModel.improve'({ id, model }) {
      asking?.abort()
      const { signal } = (asking = new AbortController())
      const [forms, inbox] = await Promise.all([engine.forms(), engine.inbox()])
      return forms.refine(inbox.fileOf(id), inbox.readingOf(id).result, model, signal)
    },
    'formModel.cancel': () => asking?.abort(),
  }
}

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
      const filter = { name: 'Tesseract language data', extensions: ['traineddata', 'gz'] }
      const file = await picked.file(window, 'Add a language', filter)
      if (file) await (await languages()).addFile(file)
    },
    'formLanguages.remove': async ({ code }) => void (await (await languages()).remove(code)),
  }
}
