import mammoth from 'mammoth'
import type { Archive } from '../office/archive.ts'
import { descendants, textIn } from '../office/xml.ts'
import { htmlToMarkdown } from './html.ts'
import { paragraphs } from './table.ts'

export async function wordToMarkdown(archive: Archive): Promise<string> {
  const { main } = archive
  // The converter leaves these out, and a letter's sender is often there.
  const marginsOf = (kind: string) => {
    const lines = archive.related(main, kind.toLowerCase()).flatMap((path) => descendants(archive.xml(path), 'p'))
    const texts = lines.map((line) =>
      descendants(line, 't', 'tab')
        .map((part) => textIn(part) || ' ')
        .join('')
        .trim(),
    )
    return [...new Set(texts)]
      .filter(Boolean)
      .map((text) => `[${kind}] ${text}`)
      .join('\n')
  }
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(archive.pack(0)) },
    {
      styleMap: ['comment-reference => sup', "p[style-name='Title'] => h1:fresh"],
      convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
      externalFileAccess: false,
    },
  )
  const source = archive.text(main)
  return paragraphs([
    /<w:(ins|del) /.test(source) && '[It has tracked changes, which are shown as if they were accepted.]',
    /<w:ilvl w:val="[1-9]/.test(source) && '[Word may number its paragraphs otherwise than they are numbered here.]',
    /<c:chart /.test(source) && '[It has a chart, which is not shown.]',
    marginsOf('Header'),
    htmlToMarkdown(value),
    marginsOf('Footer'),
  ])
}
