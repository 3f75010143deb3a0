import mammoth from 'mammoth'
import type { Archive } from '../office/archive.ts'
import {
  attribute,
  childOf,
  childrenOf,
  contentOf,
  descendants,
  escapeXml,
  parseXml,
  spliced,
  textIn,
  type Element,
} from '../office/xml.ts'
import { htmlToMarkdown } from './html.ts'
import { chartOf, linesIn } from './slides.ts'
import { paragraphs } from './table.ts'
import { INDENT, paragraphNumbers, settingOf } from './word-numbers.ts'

const WIDEST_TABLE = 63
const NO_LIST = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="0"/></w:numPr>'

const textOf = (text: string) => `<w:t xml:space="preserve">${escapeXml(text)}</w:t>`
const runOf = (text: string) => `<w:r>${textOf(text)}</w:r>`
const isSet = (parent: Element | undefined, name: string) =>
  childOf(parent, name) !== undefined && !/^(0|false|off)$/.test(settingOf(parent, name) ?? '')

/** A part's XML, with what the converter would drop or miscount put in a form that it keeps. */
function spelledOut(source: string, numberOf: ReturnType<typeof paragraphNumbers>): string {
  function insideOf(element: Element): string {
    const splices = childrenOf(element).map((child) => ({
      ...{ start: child.start - element.inner, end: child.end - element.inner },
      text: rewritten(child),
    }))
    return spliced(contentOf(source, element), splices)
  }
  const kept = (element: Element, inside = insideOf(element)) =>
    `${source.slice(element.start, element.inner).replace(/\/>$/, '>')}${inside}</${element.tag}>`

  function rewritten(element: Element): string {
    switch (element.tag) {
      case 'w:p': {
        const properties = childOf(element, 'pPr')
        const isGone = descendants(childOf(properties, 'rPr'), 'del', 'moveFrom').length > 0
        const number = isGone ? undefined : numberOf(properties)
        if (number === undefined || !properties) return kept(element)
        // The converter heeds only the first properties.
        const first = kept(properties, NO_LIST + contentOf(source, properties))
        return kept(element, first + runOf(`${number} `) + insideOf(element))
      }
      case 'w:r':
        return isSet(childOf(element, 'rPr'), 'vanish') && childOf(element, 't')
          ? runOf('[Hidden: ') + kept(element) + runOf(']')
          : kept(element)
      case 'w:tr': {
        const missing = Math.min(WIDEST_TABLE, Number(settingOf(childOf(element, 'trPr'), 'gridBefore')) || 0)
        return kept(element, '<w:tc><w:p/></w:tc>'.repeat(missing) + insideOf(element))
      }
      case 'w:fldChar': {
        const [list] = descendants(element, 'ddList')
        const chosen = childrenOf(list, 'listEntry')[
          Number(settingOf(list, 'result') ?? settingOf(list, 'default') ?? 0)
        ]
        return kept(element) + (chosen ? textOf(attribute(chosen, 'val') ?? '') : '')
      }
      case 'w:fldSimple':
      case 'w:dir':
      case 'w:bdo':
        return insideOf(element)
      case 'w:ruby':
        return textOf(descendants(childOf(element, 'rubyBase'), 't').map(textIn).join(''))
      case 'w:br':
      case 'w:cr':
        return '<w:br/>'
      case 'w:ptab':
        return '<w:tab/>'
      case 'w:dstrike':
        return kept(element).replaceAll('w:dstrike', 'w:strike')
      case 'w:altChunk':
        return `<w:p>${runOf('[Text that is embedded in another format is not shown.]')}</w:p>`
      case 'm:oMathPara':
      case 'm:oMath':
        return runOf(`[Equation, without its layout: ${descendants(element, 't').map(textIn).join(' ')}]`)
      // It says the same as its fallback, which is the one that is read.
      case 'mc:Choice':
        return ''
      default:
        return kept(element)
    }
  }
  return rewritten(parseXml(source))
}

/** The text of a header or footer, with its text boxes. */
function marginText(element: Element): string {
  if (element.name === 't') return textIn(element)
  if (['pPr', 'Fallback', 'del', 'moveFrom'].includes(element.name)) return ''
  const inside = childrenOf(element).map(marginText).join('')
  if (/^(p|br|cr)$/.test(element.name)) return `\n${inside}\n`
  return { tab: ' ', ptab: ' ', noBreakHyphen: '-' }[element.name] ?? inside
}

export async function wordToMarkdown(archive: Archive): Promise<string> {
  const { main } = archive
  // The converter leaves these out, and a letter's sender is often there.
  const marginsOf = (kind: string) => {
    const lines = archive
      .related(main, kind.toLowerCase())
      .flatMap((path) => childrenOf(archive.xml(path)).map(marginText).join('').split('\n'))
    return [...new Set(lines.map((line) => line.trim()))]
      .filter(Boolean)
      .map((text) => `[${kind}] ${text}`)
      .join('\n')
  }
  const hasChanges = /<w:(ins|del|moveTo) /.test(archive.text(main))
  const notes = ['footnotes', 'endnotes', 'comments'].flatMap((type) => archive.related(main, type))
  for (const path of [main, ...notes].filter((path) => archive.parts.has(path)))
    archive.parts.set(path, Buffer.from(spelledOut(archive.text(path), paragraphNumbers(archive))))
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(archive.pack(0)) },
    {
      styleMap: ['comment-reference => sup', "p[style-name='Title'] => h1:fresh"],
      convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
      externalFileAccess: false,
    },
  )
  return paragraphs([
    hasChanges && '[It has tracked changes, which are shown as if they were accepted.]',
    marginsOf('Header'),
    // Bullets below a numbered paragraph have no list around them.
    htmlToMarkdown(value)
      .replace(/^(- {3})+(?=- {3})/gm, (marks) => ' '.repeat(marks.length))
      .replaceAll(INDENT, '   '),
    ...archive.related(main, 'chart').map((path) => chartOf(archive.xml(path))),
    ...archive.related(main, 'diagramData').map((path) => `[Diagram] ${linesIn(archive.xml(path))}`),
    marginsOf('Footer'),
  ])
}
