import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { PDFDocument } from '@cantoo/pdf-lib'
import { beforeAll, describe, expect, test } from 'vitest'
import { cliWith } from './support/cli.ts'
import { ensureBaseImage, skipDocker } from './support/docker.ts'
import { answers, drawOrderForm } from './support/drawn-form.ts'
import { scratchFolder } from './support/scratch.ts'

const readForm = (input: object) => ({ calls: [{ name: 'read_form', arguments: input }] })

describe.each(['builtin', 'docker'])('read_form in the %s sandbox', (sandbox) => {
  const isSkipped = sandbox === 'docker' && skipDocker
  beforeAll(() => (sandbox === 'docker' && !isSkipped ? ensureBaseImage() : undefined))

  test.skipIf(isSkipped)('reads what the bot sees, and nothing else', async () => {
    const form = await drawOrderForm(answers)
    const outside = join(scratchFolder({ 'private.pdf': form }), 'private.pdf')
    const folder = scratchFolder({ 'order.pdf': form, 'notes.pdf': 'Plain text' })
    symlinkSync(outside, join(folder, 'link.pdf'))
    const copy = "-Zoë's $(copy).pdf"
    const replies = [
      { command: String.raw`mkdir in && cd in && cp ../order.pdf ./-Zoë\'s\ '$(copy).pdf'` },
      readForm({ paths: [outside, '../link.pdf', '../notes.pdf', '..', copy] }),
    ]
    const { botyard } = await cliWith(({ turn, lastObservation }) => replies[turn] ?? { text: lastObservation })
    const run = await botyard(
      'run',
      'List the buyers',
      '--bot',
      'form-reader',
      '--folder',
      folder,
      '--sandbox',
      sandbox,
    )

    expect(run.stdout.split('\n').slice(0, 6)).toEqual([
      expect.stringMatching(/private\.pdf" failed: There is no such file/),
      expect.stringMatching(/link\.pdf" failed: There is no such file/),
      expect.stringMatching(/notes\.pdf" failed: The file is not a PDF/),
      expect.stringMatching(/failed: This is a folder/),
      expect.stringContaining(`# "${copy}": `),
      `"Company name": "${answers.Company_name}"`,
    ])
    expect(run.stdout).toContain('"Express delivery": ticked')
    expect(run.stdout).not.toContain('Contact email')
    expect(run.stderr).toContain('$ read_form ')
  })
})

test('the form reader needs no Docker, and gets a long form in parts that leave nothing out', async () => {
  const document = await PDFDocument.create()
  const page = document.addPage([300, 400])
  for (let row = 0; row < 20; row++) {
    const field = document.getForm().createTextField(`row${row}`)
    field.addToPage(page, { x: 20, y: 380 - row * 18, width: 200, height: 12, borderWidth: 0 })
    field.setText(`answer-${row} ${'.'.repeat(900)}`)
  }
  const folder = scratchFolder({ 'long.pdf': Buffer.from(await document.save({ updateFieldAppearances: false })) })
  const { botyard, server } = await cliWith(
    ({ turn, lastObservation = '' }) => {
      const [, skip] = /skip: (\d+)/.exec(lastObservation) ?? []
      return turn === 0 || skip ? readForm({ paths: ['long.pdf'], skip: Number(skip ?? 0) }) : { text: 'Done.' }
    },
    { env: { DOCKER_HOST: `unix://${join(folder, 'no-engine.sock')}` }, sandbox: 'kind = "docker"' },
  )
  expect((await botyard('run', 'Read it', '--bot', 'form-reader', '--folder', folder)).status).toBe(0)

  const parts = server.requests.at(-1).messages.flatMap(({ role, text }) => (role === 'tool' ? text : []))
  expect(parts).toHaveLength(2)
  expect(parts.join().match(/answer-\d+/g)).toEqual(Array.from({ length: 20 }, (_, row) => `answer-${row}`))
})
