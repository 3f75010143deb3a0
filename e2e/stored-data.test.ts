import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import envPaths from 'env-paths'
import { strToU8, unzipSync, zipSync } from 'fflate'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { VERSIONS } from '../src-main/contract/format-versions.ts'
import { requestFrom } from '../src-main/contract/run-request.ts'
import { openEngine } from '../src-main/engine.ts'
import { dockerRecord, hostedRecord } from '../src-main/environments/records.ts'
import { BotBundles } from '../src-main/workspace/bot-bundle.ts'
import { BotEditor } from '../src-main/workspace/bot-editor.ts'
import { FirstRun } from '../src-main/workspace/first-run.ts'
import { ToolEditor } from '../src-main/workspace/tool-editor.ts'
import { startCli } from './support/cli.ts'
import { answers, drawOrderForm, scanOf } from './support/drawn-form.ts'
import { valuesOf } from './support/form-reading.ts'
import { startModelServer } from './support/model-server.ts'
import { contentOf, scratchFolder } from './support/scratch.ts'
import { copyFixture, filesIn } from './support/stored-fixture.ts'

const TIDY = '20261227-101109-93243f'
const STAMP = '20261227-101118-2290a0'
const BATCH = '20261227-101123-1130f8'
const KILLED = { builtin: '20261227-101229-883b74', local: '20261227-101234-8285b8', docker: '20261227-101238-6384e7' }
const [SCHEDULE, WATCH] = ['48047d97f9', '3286caa8d0']
const CHAT = { channel: 'console', id: '/fixture/workspace/config.toml clerk' }
const GREETING = { kind: 'secret', name: 'GREETING' }
const GRANT = { tool: 'greet', variables: ['GREETING'], outsideFiles: [], commands: [[], ['echo ready'], []] }

vi.mock('env-paths', { spy: true })
const usualPaths = envPaths('botyard', { suffix: '' })

/** A copy of the fixture, with an engine on it. */
async function openCopy(change?: (root: string) => void, version = 1) {
  const root = scratchFolder()
  copyFixture(root, version)
  change?.(root)
  // Only Linux has a variable that moves it.
  vi.mocked(envPaths).mockReturnValue({ ...usualPaths, config: join(root, 'config/botyard') })
  vi.stubEnv('BOTYARD_VAULT_PASSWORD', 'fixture passphrase')
  const engine = openEngine(join(root, 'workspace'))
  onTestFinished(() => engine.close())
  const { workspace, runs } = engine
  const [batches, chats, automations, desk, vault] = await Promise.all([
    engine.batches(),
    engine.chats(),
    engine.automations(),
    engine.forms(),
    workspace.vault(),
  ])
  /** Keeps recovery from the other killed runs, whose sandboxes are gone. */
  function dropClaims(kept?: string) {
    const claims = filesIn(root).filter((path) => path.includes('@') && !(kept && path.includes(kept)))
    for (const claim of claims) rmSync(join(root, claim))
  }
  function recover(id: string) {
    dropClaims(id)
    return runs.recover()
  }
  const at = (path: string) => join(workspace.home, path)
  return { root, at, engine, workspace, runs, batches, chats, automations, desk, vault, dropClaims, recover }
}

async function useModel() {
  const server = await startModelServer(() => ({ text: 'Still here.' }))
  onTestFinished(() => server.close())
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  return server
}

describe('version 1', () => {
  test('of the runs opens, and its changes apply and undo', async () => {
    const { root, runs, batches } = await openCopy()
    const finished = (await runs.history.summaries()).filter(({ status }) => status === 'done')
    expect(finished.map(({ ending }) => ending)).toEqual(['Good morning.', 'A letter to A.', 'Stamped.', 'Tidied.'])
    for (const id of [...finished.map(({ id }) => id), ...Object.values(KILLED)]) {
      const lines = readFileSync(join(root, 'workspace/runs', id, 'events.jsonl'), 'utf8')
        .trim()
        .split('\n')
      const stored = lines.map((line) => JSON.parse(line))
      const { events } = runs.read(id)
      // A request's settings have moved into `overrides`.
      const { overrides, ...rest } = events[0].setup.request
      const asked = Object.values(stored[0].setup.request)
      expect(Object.values({ ...rest, ...overrides })).toEqual(expect.arrayContaining(asked))
      delete stored[0].setup.request
      expect(events).toMatchObject(stored)
    }
    expect(runs.read(TIDY).terminal).toContain('done\n')
    expect(await runs.work.outputs(TIDY)).toMatchObject([{ path: 'report.txt', size: 7 }])
    expect((await runs.results.files(STAMP)).files).toMatchObject([{ path: 'stamp.txt', place: 'folder' }])
    expect(await batches.result(BATCH)).toMatchObject({ status: 'done', items: [{ result: 'A letter to A.' }] })

    const changes = await runs.changes(TIDY)
    expect(await changes.apply()).toMatchObject({ done: { length: 3 }, skipped: [] })
    expect(contentOf(join(root, 'notes'))).toEqual({
      'menu.txt': 'tea\ncoffee\n',
      'new.txt': 'scones\n',
      'prices.txt': '3\n',
    })
    await changes.undo()
    expect(contentOf(join(root, 'notes'))).toEqual({ 'menu.txt': 'tea\n', 'old.txt': 'stale\n', 'prices.txt': '2\n' })
  })

  test('of a killed run leads to its work', async () => {
    const { root, at, runs, recover } = await openCopy()
    const mount = { hostPath: join(root, 'notes'), sandboxPath: '/workdir/notes', access: 'review' }
    expect(await dockerRecord.read(at(`active/${KILLED.docker}`))).toMatchObject({
      id: '2b5657fa50454443',
      method: 'overlay',
      mount,
    })
    expect(await hostedRecord.read(at(`active/${KILLED.local}`))).toMatchObject({
      id: '47e58a5d29725eb0',
      kind: 'local',
      mount,
    })
    await recover(KILLED.builtin)
    expect(runs.state(KILLED.builtin).status).toBe('interrupted')
    expect(await (await runs.changes(KILLED.builtin)).diff()).toMatch(/draft\.txt.*\+half/s)
  })

  test('of a run that wrote directly is followed by the Writing bot', async () => {
    const server = await useModel()
    const { root, engine, dropClaims } = await openCopy()
    dropClaims()
    const run = await engine.runs.start(
      requestFrom({ bot: 'writing', task: 'More', folder: join(root, 'direct'), follows: STAMP }),
    )
    expect(await run.finished).toMatchObject({ status: true })
    expect(server.requests[0].messages.map(({ text }) => text)).toContain('Stamped.')
  })

  test('of a chat goes on', async () => {
    const server = await useModel()
    const { chats } = await openCopy()
    await (
      await chats.say(CHAT, { bot: 'clerk', task: 'And now?' })
    ).finished
    expect(server.requests[0].messages.map(({ text }) => text)).toEqual([
      'Hello',
      'Good morning.',
      expect.stringContaining('And now?'),
    ])
    expect(chats.typed()).toEqual(['Hello'])
  })

  test('of the settings, keys and consents holds', async () => {
    await useModel()
    const { root, engine, workspace, vault } = await openCopy()
    const config = await workspace.config()
    expect(config).toMatchObject({ llm: { model: 'scripted' }, sandbox: { kind: 'builtin' } })
    expect(await workspace.botCatalog.find('clerk')).toMatchObject({
      settings: { access: 'review' },
      prompt: 'You keep the café’s notes.',
    })
    expect((await workspace.skills.list(config)).items[0]).toMatchObject({
      name: 'minutes',
      body: 'List each decision.',
    })
    expect((await new ToolEditor(workspace).entries())[0]).toMatchObject({
      name: 'greet',
      verified: { at: 1798366343593 },
    })
    expect(await vault.get(GREETING)).toBe('bonjour-1234')
    expect(new FirstRun(workspace.home, workspace.files).isDismissed()).toBe(true)

    const ask = vi.fn()
    await engine.runs.admit(
      { bot: 'clerk', task: 'Any', tools: ['greet', 'today'], overrides: { sandbox: 'docker' } },
      { ask },
    )
    expect(ask).not.toHaveBeenCalled()

    const offer = await new BotBundles(new BotEditor(workspace)).open(join(root, 'clerk.zip'))
    expect(await offer.accept()).toMatchObject({ settings: { tools: ['greet'] }, prompt: 'You keep the café’s notes.' })
  })

  test('of the forms and automations opens', async () => {
    const { root, engine, desk, automations } = await openCopy()
    const read = { Company_name: 'Tidewater Freight Co', Registration_number: '56092218' }
    const inbox = await engine.inbox()
    expect(inbox.list()).toMatchObject([{ status: 'done', fieldCount: 16 }])
    const [{ id }] = inbox.list()
    expect(valuesOf(inbox.readingOf(id).result)).toMatchObject(read)
    expect(inbox.fileOf(id)).toBe(join(root, 'workspace/forms', id, 'copy/supplier.pdf'))
    expect(valuesOf(await desk.templates.load('Supplier'))).toMatchObject({ Company_name: '' })
    expect(await automations.list()).toMatchObject({
      jobs: [{ request: { task: 'Tidy the notes' }, timing: { expression: '0 9 * * 1', timeZone: 'Europe/Paris' } }],
      watches: [{ template: 'Supplier', read: 1, failed: 0, problem: undefined }],
    })
    expect((await automations.watches.contents(WATCH)).results.map(valuesOf)).toMatchObject([read])
    // The watched folder's row has become a document, which can be corrected.
    expect(inbox.list()).toMatchObject([{ id }, { status: 'done', template: 'Supplier', fieldCount: 16 }])
    expect(filesIn(root).filter((path) => path.includes('automations/tables'))).toEqual([])
  })

  test('of a template still aligns a scan', async () => {
    const { desk } = await openCopy()
    const template = await desk.templates.load('Supplier')
    const result = await desk.read('resources/samples/forms/supplier-northfield.jpg', { template })
    expect(result.fields.map(({ name }) => name)).toEqual(template.fields.map(({ name }) => name))
    expect(valuesOf(result)).toMatchObject({ Company_name: 'Northfield Supplies Ltd' })
  })
})

test('version 2 of the forms opens, and its template fits a scan', async () => {
  const { root, engine, desk, automations } = await openCopy(undefined, 2)
  const inbox = await engine.inbox()
  const { tables, unclaimed, fields } = inbox.readingOf(inbox.list()[0].id).result
  expect(tables[0].rows[1]).toMatchObject([{ value: 'Washers' }, { value: '40' }, { normalized: '3.20' }])
  expect([unclaimed.length, fields.at(-1).normalized]).toEqual([1, '2026-03-14'])
  const [row] = (await automations.watches.contents('309184da2f')).results
  // One digit was misread when the row was stored.
  expect(valuesOf(row)).toEqual({ ...answers, Account_number: '004~21' })
  expect(row.pages[0].photo.corners).toHaveLength(4)
  writeFileSync(join(root, 'scan.jpg'), await scanOf(await drawOrderForm(answers), '.jpg', { angle: 1 }))
  const template = await desk.templates.load('Order')
  expect(valuesOf(await desk.read(join(root, 'scan.jpg'), { template }))).toEqual(answers)
})

test('version 2 of a run, its changes, a batch and a schedule opens', async () => {
  const { root, runs, batches, automations } = await openCopy(undefined, 2)
  const [{ id }] = await batches.list()
  const [{ runId }] = (await batches.result(id)).items
  expect(await batches.export(id, 'csv')).toContain('a/count.txt\nmoved a/draft.txt → a/final.txt\nadded')
  expect(runs.state(runId)).toMatchObject({ setup: { access: 'auto-apply' }, saved: { applied: 3 } })
  expect((await automations.list()).jobs).toMatchObject([{ request: { overrides: { access: 'auto-apply' } } }])
  const changes = await runs.changes(runId)
  expect((await changes.list()).slice(2)).toMatchObject([{ movedFrom: 'draft.txt' }, { ignored: true }])
  await changes.undo()
  const original = { '.gitignore': '*.log\n', 'count.txt': '1\n', 'draft.txt': 'Dear customer\n' }
  expect(contentOf(join(root, 'letters/a'))).toEqual(original)
})

const newer = { code: 'newer-format', message: expect.stringContaining('newer Botyard') }

async function refuses(...uses: (() => unknown)[]) {
  for (const use of uses) await expect((async () => use())(), String(use)).rejects.toMatchObject(newer)
}

const isNotRecovered =
  (id: string) =>
  async ({ recover }) => {
    const warning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
    onTestFinished(() => warning.mockRestore())
    await recover(id)
    expect(warning).toHaveBeenCalledWith(newer.message)
  }

const keepsChanges = async ({ runs }) => {
  await refuses(
    async () => (await runs.changes(TIDY)).apply(),
    () => runs.history.delete(TIDY),
  )
  expect((await runs.history.search({ text: 'Tidy' }, 9)).conversations).toHaveLength(1)
}

const keepsBatch = async ({ batches, dropClaims }) => {
  dropClaims()
  await refuses(
    () => batches.read(BATCH),
    () => batches.continue(BATCH, 'resume'),
    () => batches.delete(BATCH),
  )
  expect(await batches.list()).toEqual([])
  expect(await batches.unreadable()).toMatchObject([{ id: BATCH, problem: newer }])
}

/** For each format: part of its file's path, and all that would read, write over or remove that file. */
const formats = {
  runLog: [
    `${KILLED.builtin}/events`,
    async (copy) => {
      const { runs } = copy
      await isNotRecovered(KILLED.builtin)(copy)
      await refuses(
        () => runs.state(KILLED.builtin),
        () => runs.history.delete(KILLED.builtin),
      )
      expect(await runs.history.summaries()).toHaveLength(6)
      expect(await runs.history.unreadable()).toMatchObject([{ id: KILLED.builtin, problem: newer }])
    },
  ],
  runSummary: [
    `${TIDY}/summary`,
    async ({ runs }) => expect((await runs.history.summaries()).at(-1).ending).toBe('Tidied.'),
  ],
  touchedFiles: [
    'touched.json',
    async ({ runs }) => {
      const nothing = { folder: async function* () {}, outputs: async function* () {} }
      await runs.work.save(STAMP, runs.state(STAMP).setup, 0, nothing)
      expect((await runs.results.files(STAMP)).files).toEqual([])
    },
  ],
  changes: ['changes.json', keepsChanges],
  journal: ['journal.jsonl', keepsChanges],
  dockerRecord: ['docker.json', isNotRecovered(KILLED.docker)],
  hostedRecord: ['hosted.json', isNotRecovered(KILLED.local)],
  builtinRecord: ['layout.json', isNotRecovered(KILLED.builtin)],
  batch: ['batch.json', keepsBatch],
  batchLog: [`${BATCH}/events`, keepsBatch],
  chat: [
    'chats/be6e',
    ({ chats }) =>
      refuses(
        () => chats.say(CHAT, { task: 'Any' }),
        () => chats.forget(CHAT),
      ),
  ],
  consoleHistory: [
    'console-history',
    async ({ chats }) => {
      await chats.keepTyped(['Other'])
      expect(chats.typed()).toEqual([])
    },
  ],
  schedule: [
    'schedules/',
    async ({ automations }) => {
      await refuses(() => automations.jobs.records.change(SCHEDULE, (job) => job))
      expect(await automations.list()).toMatchObject({ jobs: [], brokenJobs: [{ problem: newer }], watches: [{}] })
    },
  ],
  watchedFolder: [
    'folders/',
    async ({ automations }) => {
      await refuses(() => automations.watches.pause(WATCH, true))
      expect(await automations.list()).toMatchObject({ watches: [], brokenWatches: [{ problem: newer }], jobs: [{}] })
    },
  ],
  tableRow: [
    'tables/',
    async ({ automations: { watches } }) => {
      await refuses(() => watches.contents(WATCH))
      expect(await watches.shown(await watches.records.get(WATCH))).toMatchObject({ problem: newer })
    },
  ],
  formDocument: [
    'document.json',
    async ({ engine }) => expect((await engine.inbox()).list()).toMatchObject([{ problem: newer }]),
  ],
  formResult: [
    'form-templates/',
    async ({ engine, desk: { templates } }) => {
      const inbox = await engine.inbox()
      const { result } = inbox.readingOf(inbox.list()[0].id)
      await refuses(
        () => templates.load('Supplier'),
        () => templates.save('Supplier', result),
        () => templates.remove('Supplier'),
      )
      expect(await templates.list()).toMatchObject({ items: [], unreadable: [{ id: 'supplier', problem: newer }] })
    },
  ],
  vault: [
    'vault.json',
    ({ vault }) =>
      refuses(
        () => vault.get(GREETING),
        () => vault.set(GREETING, 'other'),
        () => vault.clear(GREETING),
        () => vault.reset(),
      ),
  ],
  grant: [
    'grants/',
    ({ workspace: { consents } }) =>
      refuses(
        () => consents.has(GRANT),
        () => consents.add(GRANT),
      ),
  ],
  toolTrust: [
    'trusted-tools/',
    ({ at, workspace }) => {
      const [trust, file] = [workspace.consents.hostTools, at('tools/today.yaml')]
      return refuses(
        () => trust.has(file, 'any'),
        () => trust.add(file, 'any'),
        () => new ToolEditor(workspace).delete(file),
      )
    },
  ],
  toolVerification: [
    'verified/',
    async ({ at, workspace }) => {
      const [{ verifications }, file] = [new ToolEditor(workspace), at('tools/greet.yaml')]
      await verifications.record({ file, text: 'name: greet' }, async () => {})
      await verifications.forget(file)
      expect(await verifications.of(file)).toBeUndefined()
    },
  ],
  bundle: [
    'clerk.zip',
    ({ root, workspace }) =>
      refuses(async () => new BotBundles(new BotEditor(workspace)).open(join(root, 'clerk.zip'))),
  ],
  firstRun: ['first-run.json', async ({ workspace }) => new FirstRun(workspace.home, workspace.files).dismiss()],
  config: [
    'config.toml',
    ({ workspace }) =>
      refuses(
        () => workspace.config(),
        () => workspace.editConfig(() => [{ path: ['llm', 'model'], value: 'other' }]),
      ),
  ],
  bot: [
    'clerk.md',
    async ({ at, workspace }) => {
      await refuses(
        () => workspace.botCatalog.find('clerk'),
        () => new BotEditor(workspace).save({ file: at('agents/clerk.md') }, { name: 'Other' }),
      )
      expect(await workspace.bots()).toMatchObject({
        items: expect.arrayContaining([expect.anything()]),
        broken: [{ problem: newer }],
      })
    },
  ],
  tool: [
    'greet.yaml',
    async ({ at, workspace }) => {
      const [toolEditor, file] = [new ToolEditor(workspace), at('tools/greet.yaml')]
      await refuses(
        () => workspace.toolCatalog.find('greet'),
        () => toolEditor.save({ file, text: '' }, readFileSync(file, 'utf8')),
      )
      expect((await toolEditor.entries()).slice(0, 2)).toMatchObject([
        { problem: newer, text: undefined },
        { name: 'today' },
      ])
    },
  ],
  skill: [
    'SKILL.md',
    async ({ at, workspace }) => {
      const shown = { file: at('skills/minutes/SKILL.md'), description: 'Writes minutes.', body: 'List each decision.' }
      await refuses(() => workspace.skills.save(shown, 'Other', 'Other'))
      expect((await workspace.skills.list(await workspace.config())).broken).toContainEqual(
        expect.objectContaining({ problem: expect.objectContaining(newer) }),
      )
    },
  ],
}

/** In a log, only the last line that has a version: a newer Botyard may have added to an older log. */
function withVersion(file: string, version: number): string | Uint8Array {
  const bytes = readFileSync(file)
  const text = String(bytes)
  if (file.endsWith('.zip')) return zipSync({ ...unzipSync(bytes), 'botyard.json': strToU8(`{"version":${version}}`) })
  if (file.endsWith('.json')) return JSON.stringify({ ...JSON.parse(text), version })
  if (file.endsWith('.jsonl')) return text.replace(/(.*"version":)1/s, (_, before) => before + version)
  if (file.endsWith('.toml')) return `botyard_version = ${version}\n${text}`
  return text.replace(/^name:/m, `botyard_version: ${version}\nname:`)
}

function openWithVersion(format: string, version: number) {
  return openCopy((root) => {
    const file = join(
      root,
      filesIn(root).find((path) => path.includes(formats[format][0])),
    )
    writeFileSync(file, withVersion(file, version))
  })
}

// window/stored-data.spec.ts has the window's place.
test.each(Object.keys(VERSIONS).filter((format) => format !== 'windowPlace'))(
  'a newer %s is not used, and no file changes',
  async (format) => {
    const copy = await openWithVersion(format, VERSIONS[format] + 1)
    const paths = () => filesIn(copy.root).filter((path) => !path.includes('@'))
    const bytes = () => Object.fromEntries(paths().map((path) => [path, readFileSync(join(copy.root, path), 'latin1')]))
    // Listing the automations would move the watched folder's table into the store.
    if (format === 'schedule') await copy.automations.watches.contents(WATCH)
    const before = bytes()
    await formats[format][1](copy)
    expect(bytes()).toEqual(before)
  },
)

test.each([
  ['runLog', ['runs', 'list']],
  ['batch', ['batch', 'list']],
  ['formResult', ['forms', 'templates', 'list']],
])('the command line lists a newer %s with the cause', async (format, args) => {
  const { workspace, dropClaims } = await openWithVersion(format, VERSIONS[format] + 1)
  dropClaims()
  const { stdout } = await startCli(args, { BOTYARD_HOME: workspace.home }).done
  expect(stdout).toMatch(/unreadable .*newer Botyard/)
})

test.each(['config', 'bot', 'tool', 'skill'])('a %s may say that it is version 1', async (format) => {
  const { workspace } = await openWithVersion(format, 1)
  const { config, warnings } = await workspace.loadConfig()
  expect([...warnings, ...(await workspace.botCatalog.find('clerk')).warnings]).toEqual([])
  expect((await workspace.toolCatalog.find('greet')).definition.env_variables).toEqual(['GREETING'])
  expect((await workspace.skills.list(config)).items[0].name).toBe('minutes')
})
