import { symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { refuseUnreadKinds } from './file-kinds.ts'
import { findInputs } from './find-inputs.ts'

const emptyFiles = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '']))
const JPEG = Buffer.from([0xff, 0xd8, 0xff, 0xe0])

test('folders are searched for forms in natural order, and each file is listed once', async () => {
  const folder = scratchFolder(
    emptyFiles('scan10.PDF', 'scan2.jpg', '._scan2.jpg', '.cache/a.png', 'notes.txt', 'sub/a.heic'),
  )
  symlinkSync(folder, join(folder, 'sub', 'loop'))
  const { files, notices } = await findInputs([join(folder, 'notes.txt'), folder, join(folder, 'sub')])
  expect(files.map((file) => relative(folder, file))).toEqual([
    'notes.txt',
    'scan2.jpg',
    'scan10.PDF',
    join('sub', 'a.heic'),
  ])
  expect(notices).toEqual([])
})

test.skipIf(lacksUnixFiles)(
  'content finds a misnamed form, what may be a document is tried, and all else is named',
  async () => {
    const inputs = { 'a.txt': '%PDF-1.7', b: JPEG, 'c.docx': 'PK', 'd.bmp': 'BM', e: 'PK\x03\x04\0' }
    const others = { README: 'About %PDF- files', 'f.pdf.part': '%PDF-1.7', '~$c.docx': '', 'forms.xlsx': 'PK\0' }
    const folder = scratchFolder({ ...inputs, ...others, ...emptyFiles('1.json', '2.json', '3.json', '4.json') })
    symlinkSync(scratchFolder({ 'far.pdf': '' }), join(folder, 'shortcut'))

    const { files, notices } = await findInputs([folder])

    expect(files.map((file) => relative(folder, file))).toEqual(Object.keys(inputs))
    expect(notices).toEqual([
      expect.stringContaining('1.json and 3 more .json files'),
      expect.stringMatching(/shortcut is a link/),
    ])
    for (const name of Object.keys(others)) expect(notices[0]).toContain(name)
  },
)

test('a kind that is not read is refused with its remedy, unless the name is wrong', async () => {
  const folder = scratchFolder({ 'a.docx': 'PK', 'b.bmp': 'BM', 'c.bmp': JPEG })
  await expect(refuseUnreadKinds(join(folder, 'a.docx'))).rejects.toMatchObject({ hint: 'Save it as a PDF.' })
  await expect(refuseUnreadKinds(join(folder, 'b.bmp'))).rejects.toMatchObject({ hint: 'Save it as a PNG or JPEG.' })
  await expect(refuseUnreadKinds(join(folder, 'c.bmp'))).resolves.toBeUndefined()
})
