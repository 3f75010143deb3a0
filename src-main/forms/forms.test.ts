import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { PDFDocument } from '@cantoo/pdf-lib'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { drawOrderForm, scanOf } from '../../e2e/support/drawn-form.ts'
import { fieldOf, resultOf, tableWith } from '../../e2e/support/form-results.ts'
import { startModelServer } from '../../e2e/support/model-server.ts'
import { withoutModels } from '../../e2e/support/ocr-models.ts'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { openEngine } from '../engine.ts'

// One engine for all, since its workers are slow to start. Each test gets an empty workspace.
const home = mkdtempSync(join(tmpdir(), 'botyard-test-'))
const engine = openEngine(home)
afterAll(() => engine.close())

function openForms(config = '') {
  writeFiles(home, { 'config.toml': config })
  onTestFinished(() => rmSync(home, { recursive: true }))
  return engine.forms()
}

describe('refining', () => {
  const fields = [
    fieldOf('Cornpany', 'N0rthfie1d', { confidence: 40 }),
    fieldOf('When', '03/14/2026'),
    fieldOf('Company', 'Typed in', { confidence: 10, read_by: 'user' }),
    fieldOf('Express', false, { confidence: 50 }),
  ]
  const unclaimed = [{ text: 'Urgent', page: 1, box: fields[0].box }]
  const read = { ...resultOf('order.pdf'), fields, tables: [tableWith(['Item'], [['Bolts']])], unclaimed }
  const corrections = [
    { id: 1, name: 'Company', value: 'Northfield' },
    { id: 2, name: 'Order date', type: 'date', value: '01/01/1999' },
    { id: 3, type: 'string', value: 'yes' },
  ]
  const answer = { text: `Here it is:\n\`\`\`json\n${JSON.stringify({ fields: corrections })}\n\`\`\`` }
  const renamed = [
    { ...fields[0], name: 'Company_2' },
    { ...fields[1], name: 'Order_date', expected_data_type: 'date', normalized: '2026-03-14' },
    ...fields.slice(2),
  ]

  async function withModel(script, config = '') {
    const server = await startModelServer(script)
    onTestFinished(() => server.close())
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
    const forms = await openForms(config)
    const file = join(scratchFolder({ 'order.pdf': await drawOrderForm() }), 'order.pdf')
    const refine = (model, result = read, signal = undefined) => forms.refine(file, result, model, signal)
    return { server, forms, refine }
  }

  test("a model with vision changes names, types and doubtful values, and never the user's field", async () => {
    const { server, forms, refine } = await withModel(() => answer)
    expect(await forms.whatIsSent('ollama/seeing')).toEqual({
      endpoint: server.url,
      isLocal: true,
      sendsPictures: true,
    })
    expect(await forms.whatIsSent('ollama/big:cloud')).toMatchObject({ endpoint: 'https://ollama.com', isLocal: false })
    expect(server.requests).toEqual([])

    const refined = await refine('ollama/seeing')
    expect(refined).toEqual({
      ...read,
      fields: renamed.with(0, { ...renamed[0], value: 'Northfield', read_by: 'model' }),
    })
    expect(server.requests[0].messages[0].pictures).toHaveLength(1)
    expect(server.requests[0].messages[0].text).not.toContain('Typed in')

    server.catalog.capabilities = ['completion']
    expect((await forms.whatIsSent('ollama/blind')).sendsPictures).toBe(false)
    expect((await refine('ollama/blind')).fields).toEqual(renamed)
    expect(server.requests[1].messages[0].pictures).toBeUndefined()
  })

  test('a model that refuses the picture is asked again without it, and its values are not taken', async () => {
    const refusal = { status: 400, error: 'Invalid content type. image_url is only supported by certain models.' }
    const { refine } = await withModel(({ messages }) => (messages[0].pictures ? refusal : answer))
    expect(await refine('openai/blind')).toMatchObject({
      fields: renamed,
      warnings: [expect.stringContaining('takes no pictures')],
    })
  })

  test('send_pictures = false keeps the pages on this computer', async () => {
    const { server, forms, refine } = await withModel(() => answer, '[forms]\nsend_pictures = false')
    expect((await forms.whatIsSent('anthropic/seeing')).sendsPictures).toBe(false)
    expect((await refine('anthropic/seeing')).fields).toEqual(renamed)
    expect(server.requests[0].messages[0].pictures).toBeUndefined()
  })

  test('names and types that came from a template stay', async () => {
    const text = JSON.stringify({ fields: [{ id: 1, name: 'Firm', type: 'email', value: 'Northfield' }] })
    const { refine } = await withModel(() => ({ text }))
    const refined = await refine('openai/seeing', { ...read, template: 'blank.pdf' })
    expect(refined.fields).toEqual(fields.with(0, { ...fields[0], value: 'Northfield', read_by: 'model' }))
  })

  test('a bad reply or a failed call changes nothing and leaves a warning, which a later success clears', async () => {
    const failures = [
      [{ text: 'All is well.' }, 'not valid'],
      [{ text: '{"fields":[{"id":1,"name":"A"},{"id":9,"name":"B"}]}' }, 'not valid'],
      [{ text: '{"fields":[{"id":1,"type":"colour"}]}' }, 'not valid'],
      [{ ...answer, cutOff: true }, 'cut off'],
      [{ status: 401 }, 'did not accept the API key'],
    ]
    let reply
    let result = read
    const { refine } = await withModel(() => reply)
    for (const [scripted, cause] of failures) {
      reply = scripted
      result = await refine('anthropic/erratic', result)
      expect(result).toEqual({ ...read, warnings: [expect.stringContaining(cause)] })
    }
    reply = answer
    expect((await refine('anthropic/erratic', result)).warnings).toBeUndefined()
  })

  test('stopping rejects with the reason', async () => {
    const controller = new AbortController()
    const { refine } = await withModel(() => (controller.abort(new Error('Enough')), { hang: true }))
    await expect(refine('openai/slow', read, controller.signal)).rejects.toThrow('Enough')
  })
})

describe('languages', () => {
  const packed = createRequire(import.meta.url).resolve('@tesseract.js-data/deu/4.0.0_best_int/deu.traineddata.gz')
  const german = gunzipSync(readFileSync(packed))
  const added = async (forms) => (await forms.languages.list()).filter(({ installed }) => installed)

  async function withServer(files) {
    const server = createServer(({ url }, response) =>
      files[url] ? response.end(files[url]) : response.writeHead(404).end(),
    ).listen(0, '127.0.0.1')
    await once(server, 'listening')
    onTestFinished(() => void server.close())
    return openForms(`[forms]\nlanguages_url = "http://127.0.0.1:${server.address().port}/data/"`)
  }

  async function scanOfGermanForm() {
    const document = await PDFDocument.create()
    const page = document.addPage([612, 792])
    for (const [row, label] of ['Größe der Wohnung:', 'Gebühr für Schlüssel:', 'Nächste Straße:'].entries()) {
      const y = 700 - row * 40
      page.drawText(label, { x: 60, y, size: 11 })
      page.drawLine({ start: { x: 180, y: y - 2 }, end: { x: 500, y: y - 2 }, thickness: 0.7 })
    }
    return scanOf(Buffer.from(await document.save()), '.jpg')
  }

  test('without the OCR models, a downloaded language is used until it is removed', async () => {
    for (const [name, value] of Object.entries(withoutModels(scratchFolder()))) vi.stubEnv(name, value)
    const forms = await withServer({ '/data/deu.traineddata': german })
    const file = join(scratchFolder({ 'antrag.jpg': await scanOfGermanForm() }), 'antrag.jpg')
    const labels = async () => (await forms.read(file)).fields.map(({ label }) => label)
    const onProgress = vi.fn()

    await forms.languages.add('deu', { onProgress })
    expect(onProgress).toHaveBeenLastCalledWith(german.length, german.length)
    expect(await added(forms)).toEqual([{ code: 'deu', name: 'German', installed: true, builtIn: true }])
    expect(await labels()).toEqual(['Größe der Wohnung', 'Gebühr für Schlüssel', 'Nächste Straße'])
    await forms.languages.remove('deu')
    expect((await labels()).join()).not.toMatch(/[äöüß]/)
  })

  test('beside the OCR models, Tesseract gets only the languages that they lack', async () => {
    const { languages } = await openForms()
    writeFiles(home, { 'ocr-languages/deu.traineddata': '', 'ocr-languages/rus.traineddata': '' })
    const names = async (hasModels) => (await languages.files(hasModels)).map((file) => basename(file))
    expect(await names(true)).toEqual(['rus.traineddata'])
    expect(await names(false)).toEqual(['deu.traineddata', 'rus.traineddata'])
  })

  test('data that does not load is refused and not kept', async () => {
    const forms = await withServer({ '/data/fra.traineddata': '<html>Sign in to this network</html>' })
    const cut = join(scratchFolder({ 'ita.traineddata': german.subarray(0, 200_000) }), 'ita.traineddata')
    await expect(forms.languages.add('fra')).rejects.toMatchObject({ code: 'bad-language' })
    await expect(forms.languages.addFile(cut)).rejects.toMatchObject({ code: 'bad-language' })
    for (const code of ['xyz', '../deu']) {
      await expect(forms.languages.add(code)).rejects.toMatchObject({ code: 'unknown-language' })
    }
    await forms.languages.addFile(packed)
    expect(await added(forms)).toMatchObject([{ code: 'deu' }])
  })
})
