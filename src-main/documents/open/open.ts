import { createReadStream } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { InputError, messageOf } from '../../contract/errors.ts'
import { formLimits } from '../../contract/forms.ts'
import type { FormDocument } from './document.ts'

/** Goes by the content, since files are often misnamed. */
export async function openDocument(file: string): Promise<FormDocument> {
  const name = basename(file)
  const unreadable = (error: unknown): never => {
    throw new InputError(
      'unreadable-file',
      `${name} cannot be read: ${messageOf(error)}`,
      'Check that it is there, and that you can open it.',
    )
  }
  const { size } = await stat(file).catch(unreadable)
  if (size === 0) throw new InputError('damaged-file', `${name} is empty.`, 'Scan, save or download it again.')
  if (size > formLimits.megabytes * 1e6) {
    throw new InputError(
      'file-too-large',
      `${name} is larger than ${formLimits.megabytes} MB.`,
      'Split it, or scan at a lower resolution.',
    )
  }
  const start = await buffer(createReadStream(file, { end: 1023 })).catch(unreadable)
  const document = start.includes('%PDF-')
    ? await (await import('./pdf.ts')).openPdf(file, name)
    : await (await import('./picture.ts')).openPicture(await readFile(file).catch(unreadable), name)
  if (document.pageCount <= formLimits.pages) return document
  document.close()
  const message = `${name} has ${document.pageCount} pages, and the limit is ${formLimits.pages}.`
  throw new InputError('too-many-pages', message, 'Split it into smaller files.')
}
