import { once } from 'node:events'
import { basename, resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError, toProblem } from '../contract/errors.ts'
import { documentTypesInWords } from '../documents/common/limits.ts'
import type { Documents } from '../documents/documents.ts'
import type { Engine } from '../engine.ts'
import { interruption, oneLine, plain, reportProblem } from './output.ts'

/** Only a scan needs the engine, for the settings of its OCR. */
export function addReadCommand(program: Command, engine: () => Promise<Engine>): void {
  program
    .command('read <file...>')
    .description(`print documents as Markdown: ${documentTypesInWords}`)
    .option('--pages <pages>', 'only these pages, sheets or slides, as in 1-3,7')
    .action(async (files: string[], { pages }: { pages?: string }) => {
      const { Documents } = await import('../documents/documents.ts')
      const documents = new Documents(async (signal) => (await (await engine()).forms()).prepareOcr(signal))
      await printAll(documents, files, pages).finally(() => documents.close())
    })
}

async function printAll(documents: Documents, files: string[], pages?: string): Promise<void> {
  const signal = interruption()
  let gap = ''
  async function say(text: string): Promise<void> {
    // A slow reader must not make the pages pile up here.
    if (!process.stdout.write(`${gap}${plain(text)}\n`) && process.stdout.writable)
      await once(process.stdout, 'drain').catch(() => {})
    gap = '\n'
  }
  for (const file of files) {
    try {
      if (files.length > 1) await say(`# ${oneLine(file)}`)
      const parts = documents.read({ file: resolve(file), name: basename(file) }, { pages, signal })
      for await (const { markdown } of parts) {
        await say(markdown)
        if (!process.stdout.writable) return
      }
    } catch (error) {
      if (files.length === 1 || !(error instanceof InputError)) throw error
      reportProblem(toProblem(error))
      process.exitCode = 1
    }
  }
}
