import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { InputError } from '../../contract/errors.ts'
import type { FormDocument } from './document.ts'
import { PdfPage } from './pdf-page.ts'
import { annotationsOn, widgetsOn } from './pdf-annotations.ts'
import { phrasesOn } from './pdf-phrases.ts'
import { charactersOn } from './pdf-text.ts'
import { Pdfium } from './pdfium.ts'

const [NEEDS_PASSWORD, UNKNOWN_SECURITY] = [4, 5]
const [DYNAMIC_XFA, STATIC_XFA] = [2, 3]
const PAGES_PER_LOAD = 8
/** A page that is not drawn counts for so much of one. */
const UNDRAWN = 1 / 8
/** What stands in for an XFA form is one page with a notice of a few lines. */
const LONGEST_NOTICE = 800

/** `source` is the PDF itself or its path. A file is read piece by piece as its pages need it, and never held whole. */
export async function openPdf(source: Buffer | string, name: string): Promise<FormDocument> {
  const pdfium = await Pdfium.load()
  const { api } = pdfium
  const damaged = () => new InputError('damaged-file', `${name} is damaged or cut short.`, 'Save or download it again.')
  const file = new PdfFile(source)
  const access = pdfium.fileAccess(file)
  const formInfo = api.PDFiumExt_OpenFormFillInfo()
  let [document, form, pagesRead] = [0, 0, 0]

  function load(): void {
    document = api.FPDF_LoadCustomDocument(access.pointer, '')
    if (document) form = api.PDFiumExt_InitFormFillEnvironment(document, formInfo)
    else if (![NEEDS_PASSWORD, UNKNOWN_SECURITY].includes(api.FPDF_GetLastError())) throw damaged()
    else {
      const hint = 'Open it, and print or save a copy without one.'
      throw new InputError('password-protected', `${name} is protected by a password.`, hint)
    }
  }
  function unload(): void {
    if (!document) return
    api.PDFiumExt_ExitFormFillEnvironment(form)
    api.FPDF_CloseDocument(document)
    document = 0
  }
  function close(): void {
    unload()
    api.PDFiumExt_CloseFormFillInfo(formInfo)
    access.free()
  }
  function withPage<Result>(index: number, work: (page: PdfPage) => Result, weight = 1): Result {
    return file.whileOpen(() => {
      // PDFium keeps every stream and font that it has met until the document is closed.
      if ((pagesRead += weight) >= PAGES_PER_LOAD) {
        unload()
        pagesRead = 0
      }
      if (!document) load()
      const page = api.FPDF_LoadPage(document, index)
      if (!page) throw damaged()
      api.FORM_OnAfterLoadPage(page, form)
      try {
        return work(new PdfPage(pdfium, page, form))
      } finally {
        api.FORM_OnBeforeClosePage(page, form)
        api.FPDF_ClosePage(page)
      }
    })
  }
  /** A dynamic XFA form is laid out by the viewer, and the file's own page only says so. */
  function isOnlyXfa(pageCount: number): boolean {
    const type = api.FPDF_GetFormType(document)
    if ((type !== DYNAMIC_XFA && type !== STATIC_XFA) || pageCount > 1) return false
    return withPage(0, (page) => {
      if (widgetsOn(page).length > 0) return false
      return (type === DYNAMIC_XFA || page.holdsOnlyText()) && charactersOn(page).length < LONGEST_NOTICE
    })
  }

  try {
    const pageCount = file.whileOpen(() => (load(), api.FPDF_GetPageCount(document)))
    if (isOnlyXfa(pageCount)) {
      throw new InputError(
        'xfa-form',
        `${name} is a dynamic XFA form, whose pages only Adobe’s programs can draw.`,
        'Open it in Adobe Acrobat Reader, print it to a new PDF, and read that.',
      )
    }
    return {
      pageCount,
      close,
      text: (index) => withPage(index, phrasesOn, UNDRAWN),
      colours: (index) =>
        withPage(index, (page) => page.draw(1, (pixels, width, height) => ({ pixels: pixels.slice(), width, height }))),
      page: (index) =>
        withPage(index, (page) => {
          const [widgets, annotations] = [widgetsOn(page), annotationsOn(page)]
          return {
            image: page.render(),
            isDrawn: widgets.length > 0 || !page.holdsScan(),
            characters: charactersOn(page),
            widgets,
            annotations,
            atScale: (scale) => withPage(index, (again) => (annotationsOn(again), again.render(scale))),
          }
        }),
    }
  } catch (error) {
    close()
    throw error
  }
}

/** It is open only while it is being read, so that the user can move or delete it at any other time. */
class PdfFile {
  readonly size: number
  private descriptor = -1

  constructor(private readonly source: Buffer | string) {
    this.size = typeof source === 'string' ? statSync(source).size : source.length
  }

  whileOpen<Result>(work: () => Result): Result {
    if (typeof this.source !== 'string') return work()
    this.descriptor = openSync(this.source, 'r')
    try {
      return work()
    } finally {
      closeSync(this.descriptor)
      this.descriptor = -1
    }
  }

  read(into: Uint8Array, position: number): number {
    if (typeof this.source !== 'string') return this.source.copy(into, 0, position)
    return readSync(this.descriptor, into, 0, into.length, position)
  }
}
