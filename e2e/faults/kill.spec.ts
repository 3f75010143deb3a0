// 18 of the 50 kills. The others strike the command line, in kill.fault.ts.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { callFrom } from '../support/bots-screen.ts'
import { answers, drawOrderForm } from '../support/drawn-form.ts'
import { dropForms, openForm, putFiles, valueOf, WHILE_READING } from '../support/forms-screen.ts'
import { expect, test, type Launched } from '../support/window.ts'
import { killIf, moments, until } from './support/kill.ts'
import { brokenFilesIn } from './support/stored-files.ts'

const KILLS_EACH = 3
const env = { BOTYARD_VAULT_PASSWORD: 'a long passphrase' }

async function valueFrom(page, method: string, input?: object) {
  const { value, problem } = await callFrom(page, method, input)
  expect(problem).toBeUndefined()
  return value
}

/** Kills the app at the first look that finds it in the middle of its work. */
async function killWhen(app: Launched['app'], pid: number, isMidWork: () => boolean) {
  const closed = app.waitForEvent('close', { timeout: 0 })
  await expect.poll(() => killIf(pid, isMidWork), { intervals: [3], timeout: 120_000 }).toBe(true)
  await closed
}

const toolText = (count: number) => `name: counter\nusage_instructions_to_llm: Count ${count}\n`
const numberIn = (text: string) => Number(/\d+/.exec(text))

/** Each saves a rising count as the window does, and reads it back. */
const stores = {
  bot: async ({ home, write }) => {
    await write('agents/clerk.md', '---\nname: Clerk\n---\nCount 0\n')
    return {
      file: join(home, 'agents/clerk.md'),
      save: (page, count) => valueFrom(page, 'bots.save', { bot: 'clerk', changes: { prompt: `Count ${count}` } }),
      read: async (page) =>
        numberIn((await valueFrom(page, 'bots.list')).items.find(({ id }) => id === 'clerk').prompt),
    }
  },
  tool: async ({ home, write }) => {
    await write('tools/counter.yaml', toolText(0))
    const file = join(home, 'tools/counter.yaml')
    return {
      file,
      save: (page, count) =>
        valueFrom(page, 'tools.save', { file, text: toolText(count), basedOn: toolText(count - 1) }),
      async read(page) {
        const { text, problem } = (await valueFrom(page, 'tools.entries')).find((entry) => entry.file === file)
        expect(problem).toBeUndefined()
        return numberIn(text)
      },
    }
  },
  config: async ({ home }) => ({
    file: join(home, 'config.toml'),
    save: (page, count) => valueFrom(page, 'settings.setSandbox', { memory_mb: 1000 + count }),
    read: async (page) => (await valueFrom(page, 'settings.config')).sandbox.memory_mb - 1000,
  }),
  vault: async ({ home }) => ({
    file: join(home, 'vault.json'),
    save: (page, count) => valueFrom(page, 'settings.setSecret', { name: `SECRET_${count}`, value: 'hidden' }),
    async read(page) {
      expect(await valueFrom(page, 'settings.vault')).toMatchObject({ kind: 'open' })
      return (await valueFrom(page, 'settings.secrets')).filter(({ source }) => source === 'vault').length
    },
  }),
  'form correction': async (workspace, { page }) => {
    await dropForms(page, (await putFiles(workspace, { 'order.pdf': await drawOrderForm(answers) }))('order.pdf'))
    await openForm(page, 'order.pdf')
    const [{ id }] = await valueFrom(page, 'forms.list')
    const whole = (items) => ({ keepFirst: 0, keepLast: 0, items })
    const { revision, result } = await valueFrom(page, 'forms.open', { id })
    const corrected = (count) =>
      result.fields.map((field) =>
        field.name === 'Company_name' ? { ...field, value: `Count ${count}`, read_by: 'user' } : field,
      )
    return {
      file: join(workspace.home, 'forms', id, 'document.json'),
      save: (page, count) =>
        valueFrom(page, 'forms.save', {
          id,
          revision,
          fields: whole(corrected(count)),
          tables: whole([]),
          unclaimed: whole([]),
        }),
      async read(page) {
        await openForm(page, 'order.pdf')
        return numberIn(await valueOf(page, 'Company name').inputValue())
      },
    }
  },
}

for (const [name, openStore] of Object.entries(stores)) {
  test(`${KILLS_EACH} kills while a ${name} is written lose no save that had ended`, async ({ workspace, launch }) => {
    let launched = await launch(undefined, env)
    const { file, save, read } = await openStore(workspace, launched)
    const halfWritten = () =>
      readdirSync(dirname(file)).filter(
        (other) => join(dirname(file), other).startsWith(`${file}.`) && /\d$/.test(other),
      )
    let saved = 0

    for (const moment of moments(name, KILLS_EACH)) {
      const { app, page } = launched
      const pid = await app.evaluate(() => process.pid)
      await save(page, ++saved)
      const leftEarlier = halfWritten().length
      const saving = (async () => {
        for (;;) saved = await save(page, saved + 1).then(() => saved + 1)
      })().catch((error) => error)
      await setTimeout(moment * 500)
      await killWhen(app, pid, () => halfWritten().length > leftEarlier)
      expect(String(await saving)).toContain('closed')

      launched = await launch(undefined, env)
      expect(await read(launched.page)).toBe(saved)
      expect(brokenFilesIn(workspace.home)).toEqual([])
    }
    await save(launched.page, ++saved)
  })
}

test(`${KILLS_EACH} kills while a batch of forms is read lose none, and each start reads on`, async ({
  workspace,
  launch,
}) => {
  const FORMS = 24
  const form = await drawOrderForm(answers)
  const pathOf = await putFiles(
    workspace,
    Object.fromEntries(Array.from({ length: FORMS }, (_, n) => [`order-${n}.pdf`, form])),
  )
  const folder = join(workspace.home, 'forms')
  const stored = () =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .map((id) => join(folder, id, 'document.json'))
      .filter(existsSync)
      .map((file) => JSON.parse(readFileSync(file, 'utf8')))
  const readCount = () => stored().filter(({ reading }) => reading).length

  let { app, page } = await launch()
  await dropForms(page, pathOf())
  await until(() => stored().length === FORMS)
  for (const moment of moments('inbox', KILLS_EACH)) {
    const pid = await app.evaluate(() => process.pid)
    const earlier = readCount()
    await until(() => readCount() > earlier + moment * 2)
    await killWhen(app, pid, () => readCount() < FORMS)
    ;({ app, page } = await launch())
  }

  const statuses = async () => (await valueFrom(page, 'forms.list')).map(({ status }) => status)
  await expect.poll(statuses, WHILE_READING).toEqual(Array(FORMS).fill('done'))
  await expect.poll(readCount).toBe(FORMS)
  for (const { reading, revision } of stored()) {
    expect(revision).toBe(1)
    expect(reading.result.fields).toContainEqual(expect.objectContaining({ value: answers.Company_name }))
  }
  await openForm(page, 'order-0.pdf')
})
