import { PDFDocument, PDFName, PDFString } from '@cantoo/pdf-lib'
import { expect, test } from 'vitest'
import { useReader, valuesOf } from '../../e2e/support/form-reading.ts'
import { sheet } from '../../e2e/support/paper.ts'
import { isDoubtful } from '../contract/forms.ts'

const { read } = await useReader()

async function claim(times = 1) {
  const { print, stroke, save } = await sheet()
  for (const [row, [label, value]] of Object.entries({ 'Claim number:': '5093', 'Amount:': '372.10' }).entries()) {
    print(label, 60, 120 + 30 * row)
    stroke(`M140 ${123 + 30 * row} h200`)
    for (let count = 0; count < times; count++) print(value, 150 + 0.3 * count, 120 + 30 * row)
  }
  return save()
}

test('a text layer that disagrees with what is drawn is not believed', async () => {
  const document = await PDFDocument.load(await claim())
  const { context } = document
  const lies = context.stream(
    '1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <30> <38> <0031> endbfrange',
  )
  for (const [, font] of document.getPage(0).node.Resources().lookup(PDFName.of('Font')).entries())
    context.lookup(font).set(PDFName.of('ToUnicode'), context.register(lies))
  const result = await read('claim.pdf', Buffer.from(await document.save()))
  expect(valuesOf(result)).toEqual({ Claim_number: '5093', Amount: '372.10' })
})

test('text that is printed twice to look bold is read once', async () => {
  expect(valuesOf(await read('claim.pdf', await claim(2)))).toEqual({ Claim_number: '5093', Amount: '372.10' })
})

test('comments, text and a single widget are read together', async () => {
  const { document, page, print, stroke, save } = await sheet(await claim())
  print('Town:', 60, 180)
  stroke('M140 183 h200')
  const comment = { Type: 'Annot', Subtype: 'FreeText', Rect: [145, 610, 300, 627] }
  const text = { Contents: PDFString.of('Whitby'), DA: PDFString.of('/Helv 11 Tf 0 g') }
  page.node.addAnnot(document.context.register(document.context.obj({ ...comment, ...text })))
  print('Reference', 60, 214)
  const reference = document.getForm().createTextField('f1')
  reference.setText('K-77')
  reference.addToPage(page, { x: 140, y: 572, width: 200, height: 20 })
  expect(valuesOf(await read('claim.pdf', await save()))).toEqual({
    Claim_number: '5093',
    Amount: '372.10',
    Town: 'Whitby',
    Reference: 'K-77',
  })
})

test('a list gives all that is chosen, and a drop-down its words and not its code', async () => {
  const { document, page, print, save } = await sheet()
  print('Days', 60, 104)
  const days = document.getForm().createOptionList('f1')
  days.addOptions(['Monday', 'Tuesday', 'Friday'])
  days.enableMultiselect()
  days.select(['Monday', 'Friday'])
  days.addToPage(page, { x: 140, y: 640, width: 120, height: 60 })
  print('Country', 60, 206)
  const country = document.getForm().createDropdown('f2')
  country.acroField.setOptions([{ value: PDFString.of('PT'), display: PDFString.of('Portugal') }])
  country.addToPage(page, { x: 140, y: 580, width: 120, height: 20 })
  country.acroField.dict.set(PDFName.of('V'), PDFString.of('PT'))
  expect(valuesOf(await read('choice.pdf', await save()))).toEqual({ Days: 'Monday, Friday', Country: 'Portugal' })
})

test('a radio group with a value, whose buttons are all off, gives that value as doubtful', async () => {
  const { document, page, print, save } = await sheet()
  const group = document.getForm().createRadioGroup('r1')
  for (const [row, option] of ['Post', 'Courier'].entries()) {
    group.addOptionToPage(option, page, { x: 60, y: 690 - 30 * row, width: 12, height: 12 })
    print(option, 80, 100 + 30 * row)
  }
  group.select('Courier')
  for (const widget of group.acroField.getWidgets()) widget.setAppearanceState(PDFName.of('Off'))
  const result = await read('radio.pdf', await save())
  expect(valuesOf(result)).toEqual({ Post: false, Courier: true })
  expect(isDoubtful(result.fields[1])).toBe(true)
})

test('a dynamic XFA form is refused by name', async () => {
  const { document, print, save } = await sheet()
  const { catalog, context } = document
  print('Your viewer cannot show this document.', 60, 100)
  const XFA = context.register(context.stream('<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/"/>'))
  catalog.set(PDFName.of('AcroForm'), context.obj({ Fields: [], XFA }))
  catalog.set(PDFName.of('NeedsRendering'), context.obj(true))
  await expect(read('form.pdf', await save())).rejects.toMatchObject({ message: expect.stringContaining('XFA') })
})
