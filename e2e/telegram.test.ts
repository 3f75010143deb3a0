import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { expect, onTestFinished, test, vi } from 'vitest'
import { requestFrom } from '../src-main/contract/run-request.ts'
import { openEngine } from '../src-main/engine.ts'
import { startModelServer, type Script } from './support/model-server.ts'
import { scratchFolder } from './support/scratch.ts'
import { startTelegramServer, TOKEN } from './support/telegram-server.ts'

const OWNER = 7
const PATIENT = { timeout: 50_000 }

/** Tells how many messages the user has sent in this conversation. */
const counting: Script = ({ messages }) => ({ text: `${messages.filter(({ role }) => role === 'user').length}` })
/** Runs what the message starts with as a command, and answers with its output. */
const obeying: Script = ({ messages }) => {
  const { role, text } = messages.at(-1)
  return role === 'user' ? { command: /run: (.*)/.exec(text)[1] } : { text }
}

async function connected(script: Script, settings: object = {}, tables: object = {}) {
  const [telegram, model] = await Promise.all([startTelegramServer(), startModelServer(script)])
  onTestFinished(() => void Promise.all([telegram.close(), model.close()]))
  for (const [name, value] of Object.entries(model.env)) vi.stubEnv(name, value)
  let log = ''
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((log += text)))
  onTestFinished(() => spy.mockRestore())
  const home = scratchFolder()
  const configure = (more: object) => {
    const own = { enabled: true, bot_token: TOKEN, api_url: telegram.url, allowed_user_ids: [OWNER], ...more }
    const llm = { provider: 'openai', model: 'scripted' }
    const config = { llm, sandbox: { kind: 'builtin' }, channels: { telegram: own }, ...tables }
    writeFileSync(join(home, 'config.toml'), stringify(config))
  }
  configure(settings)
  async function open(role: 'daemon' | 'console' = 'daemon') {
    const engine = openEngine(home)
    onTestFinished(() => engine.close())
    const extensions = await engine.extensions()
    await extensions.start(role)
    return { engine, extensions, status: () => extensions.statusOf('telegram') }
  }
  return { telegram, model, configure, open, log: () => log, ...(await open()) }
}

test('no one is admitted by default, every list must match, and a change of the lists needs no restart', async () => {
  const { telegram, model, configure, status } = await connected(counting, { allowed_user_ids: [] })
  telegram.write(OWNER, 'Hello')
  expect((await telegram.next()).text).toContain("Your user id is 7, and this chat's id is 7.")

  configure({ allowed_chat_ids: [-5] })
  await status()
  telegram.write(8, 'Hello', -5)
  expect((await telegram.next()).text).toContain("Your user id is 8, and this chat's id is -5.")
  telegram.write(OWNER, 'Hello')
  expect((await telegram.next()).text).toContain('not admitted')
  expect(model.requests).toEqual([])
  telegram.write(OWNER, 'Hello', -5)
  expect(await telegram.next()).toMatchObject({ chat_id: -5, text: '1' })
})

test('each chat has its own conversation, until /new', async () => {
  const { telegram } = await connected(counting)
  const say = async (text: string, chat?: number) => (telegram.write(OWNER, text, chat), (await telegram.next()).text)
  expect([await say('One'), await say('Two'), await say('Elsewhere', -5)]).toEqual(['1', '2', '1'])
  expect(await say('/new@test_bot')).toBe('This is a new conversation.')
  expect(await say('Again')).toBe('1')
})

test('a question is answered by a button or in words, and a message during a turn reaches the bot', async () => {
  let release
  const held = new Promise((resolve) => (release = resolve))
  const ask = { calls: [{ name: 'ask_user', arguments: { question: 'Which year?', choices: ['Last', 'This'] } }] }
  const { telegram, model, engine } = await connected(({ turn, messages }) =>
    turn < 2 ? ask : turn === 2 ? held : { text: messages.flatMap(({ text }) => text || []).join('|') },
  )
  telegram.write(OWNER, 'Sum up')
  const { text, reply_markup } = await telegram.next()
  expect(text).toBe('Which year?')
  telegram.press(OWNER, reply_markup.inline_keyboard[1][0].callback_data)
  await telegram.next()
  telegram.write(OWNER, 'Both')
  await expect.poll(() => model.requests.length, PATIENT).toBe(3)
  telegram.write(OWNER, 'Briefly')
  await expect.poll(() => engine.runs.state(engine.runs.goingIds[0]).steps.at(-1).text, PATIENT).toBe('Briefly')
  release({ text: 'Long' })
  expect((await telegram.next()).text).toBe('Sum up|The user answered: This|The user answered: Both|Long|Briefly')
})

test('/stop ends a turn', async () => {
  const { telegram, model } = await connected(() => ({ hang: true }))
  telegram.write(OWNER, 'Think for ever')
  await expect.poll(() => model.requests.length, PATIENT).toBe(1)
  telegram.write(OWNER, '/stop')
  expect((await telegram.next()).text).toBe('Stopped')
})

test('a long reply arrives whole and as plain text, through a 429 and dropped connections', async () => {
  const text = `<b>*not* [markup](x)</b>\n${'word '.repeat(900)}a${'😀'.repeat(2500)}`
  const { telegram, status, log } = await connected(() => ({ text }))
  await expect.poll(status, PATIENT).toMatchObject({ state: 'ready' })
  Object.assign(telegram.faults, { getUpdates: ['drop', 'busy'], sendMessage: ['busy', 'drop'] })
  telegram.write(OWNER, 'Go on')
  const pieces = []
  while (pieces.map((piece) => piece.text).join('').length < text.length) pieces.push(await telegram.next())
  expect(pieces.map((piece) => piece.text).join('')).toBe(text)
  for (const piece of pieces) {
    expect(piece).toEqual({
      chat_id: OWNER,
      text: piece.text.toWellFormed(),
      link_preview_options: { is_disabled: true },
    })
  }
  await expect.poll(() => telegram.faults, PATIENT).toEqual({ getUpdates: [], sendMessage: [] })
  telegram.write(OWNER, '/help')
  expect((await telegram.next()).text).toContain('/new')
  expect(log()).toContain('Telegram cannot be reached')
  expect(log()).not.toContain(TOKEN.split(':')[1])
})

test('files come in under safe names, stay for later messages, and go back from /outputs', async () => {
  const { telegram } = await connected(obeying)
  telegram.faults.file = ['drop']
  const document = { ...telegram.upload('quiet'), file_name: '../../my $(notes).txt' }
  telegram.write(OWNER, { document, caption: 'run: ls /data/received' })
  expect((await telegram.next()).text).toContain('my_notes_.txt')

  const caption = 'run: cat /data/received/* | tr a-z A-Z > /outputs/loud.txt; touch /outputs/empty'
  telegram.write(OWNER, { photo: [telegram.upload(' small'), telegram.upload(' large')], caption })
  await telegram.next()
  expect((await telegram.next('sendDocument')).document).toMatchObject({ name: 'loud.txt', data: 'QUIET LARGE' })
  expect((await telegram.next()).text).toContain('empty: Bad Request: file must be non-empty')

  telegram.write(OWNER, { document: { file_id: 'huge', file_size: 21 * 2 ** 20 } })
  expect((await telegram.next()).text).toContain('over 20 MB')
})

test('only an admitted user in that chat can answer an approval, and only once', async () => {
  const { telegram } = await connected(obeying, {}, { tools: { approval: { require_approval: ['shell'] } } })
  async function ask() {
    telegram.write(OWNER, 'run: echo $((6 * 7))', -5)
    const { text, reply_markup } = await telegram.next()
    expect(text).toContain('echo $((6 * 7))')
    return reply_markup.inline_keyboard[0].map((button) => button.callback_data)
  }
  const press = async (...how) => (telegram.press(...how), (await telegram.next('answerCallbackQuery')).text)

  const [allow] = await ask()
  expect(await press(8, allow, -5)).toContain('You may not answer')
  expect(await press(OWNER, allow, OWNER)).toContain('no longer open')
  expect(await press(OWNER, allow, -5)).toBe('Allowed')
  expect((await telegram.next()).text).toContain('42')

  const [, deny] = await ask()
  expect(await press(OWNER, allow, -5)).toContain('no longer open')
  expect(await press(OWNER, deny, -5)).toBe('Denied')
  expect((await telegram.next()).text).not.toContain('42')
})

test('one process polls, any daemon delivers, and the other takes over without answering twice', async () => {
  const { telegram, open, ...first } = await connected(counting)
  await expect.poll(first.status, PATIENT).toMatchObject({ state: 'ready' })
  const [second, terminal] = [await open(), await open('console')]
  await expect.poll(second.status, PATIENT).toMatchObject({ state: 'waiting' })
  telegram.write(OWNER, 'One')
  expect((await telegram.next()).text).toBe('1')

  const { runId } = await (
    await second.engine.runs.start(requestFrom({ bot: 'assistant', task: 'Scheduled' }))
  ).finished
  const chat = { channel: 'telegram', id: `${OWNER}` }
  expect(await terminal.extensions.deliver(chat, runId)).toBe(false)
  expect(await second.extensions.deliver({ ...chat, id: '8' }, runId)).toBe(false)
  expect(await second.extensions.deliver(chat, runId)).toBe(true)
  expect(await telegram.next()).toMatchObject({ chat_id: OWNER, text: '1' })
  expect(telegram.seen.conflicts).toBe(0)

  await first.engine.close()
  await expect.poll(second.status, PATIENT).toMatchObject({ state: 'ready' })
  telegram.write(OWNER, 'Two')
  expect((await telegram.next()).text).toBe('2')
})

test('a wrong token or setting is named, and the token is not', async () => {
  const { status, configure, log } = await connected(counting, { bot_token: '1:wrong-token' })
  await expect
    .poll(status, PATIENT)
    .toEqual({ state: 'failed', text: expect.stringContaining('does not know this token') })
  configure({ allowed_user_ids: ['@name'], bot_token: 'wrong-token' })
  await expect.poll(async () => (await status())?.text, PATIENT).toMatch(/bot_token: give the token.*allowed_user_ids/)
  expect(log()).not.toContain('wrong-token')
})

test('/stop and /new also end messages whose runs have not begun', async () => {
  const { telegram, model } = await connected(() => ({ hang: true }))
  for (const text of ['Straight away', '/stop']) telegram.write(OWNER, text)
  expect((await telegram.next()).text).toBe('Stopped')
  for (const text of ['First', 'Queued', '/new']) telegram.write(OWNER, text)
  for (const text of ['Stopped', 'Stopped', 'This is a new conversation.'])
    expect((await telegram.next()).text).toBe(text)
  expect(JSON.stringify(model.requests)).not.toContain('Queued')
  telegram.write(OWNER, '/stop')
  expect((await telegram.next()).text).toBe('Nothing is going on.')
})

test('a reply outlasts many 429s, and a change of the settings while it waits', async () => {
  const { telegram, configure, status } = await connected(counting)
  telegram.faults.sendMessage = Array(10).fill('blip')
  telegram.write(OWNER, 'One')
  expect((await telegram.next()).text).toBe('1')

  telegram.faults.sendMessage = Array(100).fill('busy')
  telegram.write(OWNER, 'Two')
  await expect.poll(() => telegram.faults.sendMessage.length, PATIENT).toBeLessThan(100)
  configure({ allowed_user_ids: [OWNER, 8] })
  await status()
  telegram.faults.sendMessage = []
  expect((await telegram.next()).text).toBe('2')
})

test('an approval is asked for again when the settings change', async () => {
  const { telegram, configure, status } = await connected(
    obeying,
    {},
    { tools: { approval: { require_approval: ['shell'] } } },
  )
  telegram.write(OWNER, 'run: echo $((6 * 7))')
  await telegram.next()
  configure({ allowed_user_ids: [OWNER, 8] })
  await status()
  telegram.press(OWNER, (await telegram.next()).reply_markup.inline_keyboard[0][0].callback_data)
  expect((await telegram.next()).text).toContain('42')
})

test('an album is one turn with all of its files', async () => {
  const { telegram, status } = await connected(obeying)
  await expect.poll(status, PATIENT).toMatchObject({ state: 'ready' })
  for (const [content, caption] of [['a'], ['b', 'run: cat /data/received/* | wc -c | sed s/^/bytes=/'], ['c']]) {
    telegram.write(OWNER, { media_group_id: 'album', photo: [telegram.upload(content)], caption })
  }
  expect((await telegram.next()).text).toMatch(/bytes= *3/)
  telegram.write(OWNER, 'run: echo afterwards')
  expect((await telegram.next()).text).toContain('afterwards')
})
