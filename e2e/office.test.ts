import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import readWorkbook from 'read-excel-file/node'
import { describe, expect, test } from 'vitest'
import { EXAMPLES } from '../src-main/common/examples.ts'
import { packagePath } from '../src-main/platform/package-path.ts'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith } from './support/cli.ts'
import { skipDocker } from './support/docker.ts'
import { scratchFolder } from './support/scratch.ts'

const sample = (...parts: string[]) => packagePath('resources', 'samples', ...parts)

function copyOf(name: string) {
  const folder = scratchFolder()
  cpSync(sample(name), folder, { recursive: true })
  return folder
}

/** Runs an example of the first screen without Docker, and applies what it changed. Each step sees only the last observation. */
async function runExample(name: string, ...steps) {
  const { bot, task } = EXAMPLES.find(({ sample }) => sample === name)
  const { botyard, server } = await cliWith(
    ({ turn, lastObservation }) => steps[turn]?.(lastObservation) ?? { text: 'Done.' },
  )
  const folder = copyOf(name)
  const run = await botyard('run', task, '--bot', bot, '--folder', folder, '--sandbox', 'builtin', '--json')
  expect(run.status, run.stderr).toBe(0)
  const { stdout: diff } = await botyard('runs', 'diff', run.json().runId)
  expect(await botyard('runs', 'apply', run.json().runId)).toMatchObject({ status: 0 })
  return { folder, diff, told: observationsOf(server) }
}

const documentsIn = (text: string) =>
  text
    .split(/^# "(.*)"$/m)
    .slice(1)
    .flatMap((name, at, all) => (at % 2 ? [] : { name, text: all[at + 1] }))
const DAY = /\d\d? [A-Z][a-z]+\s20\d\d|\d\d?\s[A-Z][a-z]+ 20\d\d/g
const isoOf = (day: string) => new Date(`${day.replace(/\s/g, ' ')} UTC`).toISOString().slice(0, 10)

test('contracts in Word, PDF and a scan are summed up in a spreadsheet', async () => {
  function rowOf({ name, text }) {
    const [, amount, period] = [...text.matchAll(/£([\d,.]+) (?:a|for the) (month|quarter|year)/g)].at(-1)
    const yearly = amount.replace(',', '') * { month: 12, quarter: 4, year: 1 }[period]
    return `| ${name} | ${text.match(DAY).slice(0, 2).map(isoOf).join(' | ')} | £${yearly.toFixed(2)} |`
  }
  const { folder, told, diff } = await runExample(
    'contracts',
    () => callOf('read_document', { path: '.' }),
    (text) =>
      callOf('write_document', {
        path: 'Contracts.xlsx',
        markdown: ['| File | Start | End | Cost |', '|-|-|-|-|', ...documentsIn(text).map(rowOf)].join('\n'),
      }),
  )
  expect(told[1]).toContain('File (text), Start (dates), End (dates), Cost (numbers)')
  expect((await readWorkbook(readFileSync(join(folder, 'Contracts.xlsx'))))[0].data.slice(1)).toEqual([
    ['Cleaning agreement.docx', new Date('2026-02-01'), new Date('2028-01-31'), 5760],
    ['Copier lease.docx', new Date('2025-06-15'), new Date('2029-06-14'), 1260],
    ['IT support.pdf', new Date('2025-09-01'), new Date('2027-08-31'), 7800],
    ['Storage unit (scan).pdf', new Date('2026-04-01'), new Date('2027-03-31'), 1140],
  ])
  expect(diff).toContain('\n# Table!D5: (empty) → 1140\n')
})

test('a column of totals is added to a workbook', async () => {
  const { folder, told, diff } = await runExample(
    'orders',
    () => callOf('read_document', { path: '.' }),
    (text) => {
      const last = Math.max(...Array.from(text.matchAll(/^\| (\d+) \|/gm), ([, row]) => Number(row)))
      const cells = { F1: 'Total', [`F2:F${last}`]: '=D2*E2', [`F${last + 1}`]: `=SUM(F2:F${last})` }
      return callOf('edit_workbook', { path: documentsIn(text)[0].name, cells })
    },
  )
  expect(told[0]).toMatch(/It has 1 chart.*Columns with amounts: E \(£\)/s)
  const [{ data }] = await readWorkbook(readFileSync(join(folder, 'Orders 2026.xlsx')))
  expect(data.map((row) => row[5])).toEqual(['Total', 174, 188.7, 165, 40, 1156, 119.99, 170.4, 1070, 3084.09])
  expect(diff).toContain('\n# Orders!F10: (empty) → 3084.09 (=SUM(F2:F9))\n')
})

test('scans are renamed by their date and sender', async () => {
  const moveOf = ({ name, text }) =>
    `mv -n ${name} "${isoOf(text.match(DAY)[0])} ${/OCR.*\]\s+(.+)/.exec(text)[1]}${name.slice(-4)}"`
  const { folder } = await runExample(
    'scans',
    () => callOf('read_document', { path: '.', pages: 1 }),
    (text) => ({ command: documentsIn(text).map(moveOf).join('\n') }),
  )
  expect(readdirSync(folder)).toEqual([
    '2026-01-28 Tidewater Storage Ltd.jpg',
    '2026-02-17 Portwell Water.pdf',
    '2026-03-03 Oakline Insurance.pdf',
  ])
})

describe.each(['builtin', 'docker'])('in the %s sandbox', (kind) => {
  test.skipIf(kind === 'docker' && skipDocker)(
    "the tools see only the sandbox's files, and a changed letter is reviewed as text",
    async () => {
      const [folder, outside] = [copyOf('contracts'), copyOf('orders')]
      const elsewhere = join(outside, 'Orders 2026.xlsx')
      const { botyard, server } = await cliWith(
        replies(
          callOf('write_document', { path: 'Copier lease.docx', markdown: '# Equipment Lease\n\nIt has ended.' }),
          callOf('write_document', { path: '/outputs/new folder/a.xlsx', markdown: '| A |\n|-|\n| 2 |' }),
          callOf('edit_workbook', { path: '/outputs/new folder/a.xlsx', cells: { B2: '=A2*2' } }),
          callOf('read_document', { paths: ['/outputs', elsewhere] }),
          callOf('edit_workbook', { path: elsewhere, cells: { A1: 1 } }),
          callOf('view_image', { path: 'IT support.pdf', page: 2 }),
          callOf('view_image', { path: 'IT support.pdf', page: 3 }),
        ),
      )
      const run = await botyard('run', 'Go', '--bot', 'summarising', '--folder', folder, '--sandbox', kind, '--json')
      expect(observationsOf(server)).toEqual([
        'Wrote Copier lease.docx, in place of the file that had this name.',
        expect.stringContaining('A (numbers)'),
        expect.stringContaining('B2: 4 (=A2*2)'),
        expect.stringMatching(/a\.xlsx.*\| 2 \| 2 \| 4 \(=A2\*2\) \|.*failed: There is no such file/s),
        expect.stringContaining('Nothing was changed. There is no such file'),
        expect.stringContaining('This is page 2 of 2'),
        'Its last page is 2.',
      ])
      expect(server.requests.at(-1).messages.flatMap(({ pictures = [] }) => pictures)).toHaveLength(1)
      expect((await botyard('runs', 'diff', run.json().runId)).stdout).toMatch(
        /^# {2}# Equipment Lease$.*^# -\| Rent \| £315.*^# \+It has ended\.$/ms,
      )
    },
  )
})

test('a long file comes in parts that make the whole, and 200 files take two calls', async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `Line ${index} of the file`)
  const many = Object.fromEntries(
    Array.from({ length: 200 }, (_, index) => [`many/${index}.txt`, `Letter ${index}\n${'word '.repeat(300)}`]),
  )
  let path = 'long.txt'
  const { botyard, server } = await cliWith(({ turn, lastObservation = '' }) => {
    const [, pages, skip] = /(?:pages: "(\d+-)", |and )skip: (\d+)\]$/.exec(lastObservation) ?? []
    if (path === 'many' && !(skip && !pages)) return { text: 'Done.' }
    if (turn > 0 && !skip) path = 'many'
    return callOf('read_document', { path, pages, skip: skip && Number(skip) })
  })
  const run = await botyard(
    'run',
    'Go',
    '--bot',
    'reading',
    '--sandbox',
    'builtin',
    '--folder',
    scratchFolder({ 'long.txt': lines.join('\n'), ...many }),
  )
  expect(run.status, run.stderr.slice(-500)).toBe(0)
  const told = observationsOf(server)
  expect(told.join('\n').match(/^Line .*/gm)).toEqual(lines)
  expect(
    told
      .slice(-2)
      .join('\n')
      .match(/^Letter .*/gm),
  ).toEqual(Array.from({ length: 200 }, (_, index) => `Letter ${index}`))
})

test('botyard read prints Markdown, and goes on after a file that it cannot read', async () => {
  const { botyard } = await cliWith()
  const pdf = sample('contracts', 'IT support.pdf')
  expect(await botyard('read', pdf, '--pages', '2')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^## Page 2\n\nAmendment 1\n/),
  })
  expect(await botyard('read', 'none.pdf')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('none.pdf cannot be read'),
  })
  expect(await botyard('read', 'none.pdf', pdf)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('IT Support Contract'),
  })
})
