import { existsSync } from 'node:fs'
import { shell } from 'electron'
import { InputError } from '../../contract/errors.ts'
import { formExtensions, formTypesInWords } from '../../contract/forms.ts'
import { packagePath } from '../../platform/package-path.ts'
import type { Context } from '../context.ts'
import { push, type Handlers } from '../ipc.ts'

export function formHandlers({ engine, picked }: Context): Handlers<'forms' | 'formTemplates'> {
  async function inbox() {
    const opened = await engine.inbox()
    opened.onChange ??= (change) => push('forms.changed', change)
    return opened
  }

  async function add(paths: string[], template?: string) {
    const { files, notices } = await (await engine.forms()).findInputs(paths)
    if (files.length > 0) return { ids: await (await inbox()).add(files, template), notices }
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
    'forms.add'({ paths, template }) {
      for (const path of paths) picked.require(path)
      return add(paths, template)
    },
    'forms.addSamples': () => add([packagePath('resources', 'samples', 'forms')]),
    'forms.stop': async () => (await inbox()).stop(),
    'forms.retry': async ({ ids }) => (await inbox()).retry(ids),
    'forms.readAgain': async ({ ids, template }) => (await inbox()).readAgain(ids, template),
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
    async 'forms.results'({ ids }) {
      const opened = await inbox()
      return ids.map((id) => opened.readingOf(id).result)
    },
    async 'forms.picture'({ id, page }) {
      const opened = await inbox()
      const lie = opened.readingOf(id).result.pages[page - 1]
      return new Uint8Array(await (await engine.forms()).reader.picture(opened.fileOf(id), page, lie))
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
    'formTemplates.remove': async ({ name }) => void (await (await engine.forms()).templates.remove(name)),
  }
}
