// Office and OpenDocument files are zip archives of XML.
import { posix } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { zipSync } from 'fflate'
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl'
import { BotyardError, InputError } from '../../contract/errors.ts'
import { documentLimits } from '../common/limits.ts'
import { attribute, childrenOf, parseXml, type Element } from './xml.ts'

export class Archive {
  private constructor(readonly parts: Map<string, Buffer>) {}

  /** The sizes that it states are checked first, and the unpacking stops at a part that exceeds its own. */
  static async open(bytes: Buffer, name: string): Promise<Archive> {
    const { unpackedMegabytes, xmlMegabytes, parts: mostParts } = documentLimits
    const tooLarge = (what: string) =>
      new InputError('file-too-large', `${name} holds more than ${what}.`, 'Split it into smaller files.')
    try {
      const zip = await promisify<Buffer, Options, ZipFile>(yauzl.fromBuffer)(bytes, { lazyEntries: false })
      if (zip.entryCount > mostParts) throw tooLarge(`${mostParts} parts`)
      const entries: Entry[] = []
      await new Promise((resolve, reject) =>
        zip
          .on('entry', (entry: Entry) => entries.push(entry))
          .on('end', resolve)
          .on('error', reject),
      )
      const sizeOf = (some: Entry[]) => some.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) / 1e6
      if (sizeOf(entries) > unpackedMegabytes) throw tooLarge(`${unpackedMegabytes} MB when it is unpacked`)
      if (
        sizeOf(entries.filter(({ fileName }) => !/(^|\/)(media|embeddings|Pictures|fonts)\//.test(fileName))) >
        xmlMegabytes
      )
        throw tooLarge(`${xmlMegabytes} MB of text and cells`)
      const parts = new Map<string, Buffer>()
      for (const entry of entries)
        parts.set(
          entry.fileName,
          await buffer(await promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry)),
        )
      return new Archive(parts)
    } catch (error) {
      throw error instanceof BotyardError ? error : damaged(name)
    }
  }

  text(path: string): string {
    return this.parts.get(path)?.toString() ?? ''
  }

  xml(path: string | undefined): Element | undefined {
    return path && this.parts.has(path) ? parseXml(this.text(path)) : undefined
  }

  /** The parts that one refers to. `type` is the last word of the relation's own. */
  relationsOf(path: string): { id?: string; type: string; path: string; target?: string }[] {
    return childrenOf(this.xml(relationsFileOf(path))).map((relation) => ({
      id: attribute(relation, 'Id'),
      target: attribute(relation, 'Target'),
      type: posix.basename(attribute(relation, 'Type') ?? ''),
      path: posix.resolve('/', posix.dirname(path), attribute(relation, 'Target') ?? '').slice(1),
    }))
  }

  related(path: string, type: string): string[] {
    return this.relationsOf(path).flatMap((relation) => (relation.type === type ? relation.path : []))
  }

  /** The document, workbook or presentation itself. */
  get main(): string {
    return this.related('', 'officeDocument')[0] ?? ''
  }

  pack(level: 0 | 6 = 6): Uint8Array {
    return zipSync(Object.fromEntries([...this.parts].filter(([path]) => !path.endsWith('/'))), { level })
  }
}

export const relationsFileOf = (path: string) =>
  posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`)

export const damaged = (name: string) =>
  new InputError('damaged-file', `${name} is damaged or cut short.`, 'Save or download it again.')
