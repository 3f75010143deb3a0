// Draws resources/samples/forms: three filled copies of one form, two of them as scans. It needs Poppler's pdftoppm.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PDFDocument, rgb, StandardFonts } from '@cantoo/pdf-lib'
import loadVips from 'wasm-vips'
import { root } from './setup/shell.js'

const COPIES = [
  {
    file: 'supplier-northfield.jpg',
    skew: 0.9,
    company: ['Northfield Supplies Ltd', '20481937', '03/14/2026'],
    address: ['12 Mill Lane', 'Ashford', '30412'],
    contact: ['orders@northfield.example', '555-0142'],
    bank: ['Harbour Savings', '00472190', '$12,500.00'],
    ticks: ['Goods', 'Transport', 'Send statements by email'],
  },
  {
    file: 'supplier-oakline.jpg',
    skew: -1.3,
    company: ['Oakline Joinery', '77310254', '03/17/2026'],
    address: ['480 Foundry Road', 'Brookvale', '07719'],
    contact: ['office@oakline.example', '555-0178'],
    bank: ['Union Mutual', '01938845', '$4,000.00'],
    ticks: ['Goods', 'Services'],
  },
  {
    file: 'supplier-tidewater.pdf',
    company: ['Tidewater Freight Co', '56092218', '03/20/2026'],
    address: ['7 Dock Street', 'Port Alder', '98116'],
    contact: ['billing@tidewater.example', '555-0109'],
    bank: ['Coastal Trust', '00081276', '$30,000.00'],
    ticks: ['Transport', 'Send statements by email'],
  },
]

/** On a Letter page, measured in points from its top left. */
async function draw({ company, address, contact, bank, ticks }) {
  const document = await PDFDocument.create({ updateMetadata: false })
  const fonts = [StandardFonts.Helvetica, StandardFonts.HelveticaBold, StandardFonts.TimesRoman]
  const [print, bold, typed] = await Promise.all(fonts.map((font) => document.embedFont(font)))
  const page = document.addPage([612, 792])
  const text = (words, x, y, size = 10, font = print) => page.drawText(words, { x, y: 792 - y, size, font })
  const line = (x1, y1, x2, y2, thickness = 0.7) =>
    page.drawLine({ start: { x: x1, y: 792 - y1 }, end: { x: x2, y: 792 - y2 }, thickness })
  const box = (x, y, width, height) =>
    page.drawRectangle({ x, y: 792 - y - height, width, height, borderColor: rgb(0, 0, 0), borderWidth: 0.7 })
  const heading = (words, y) => text(words, 54, y, 13, bold)
  function cell(label, value, x, y, width) {
    box(x, y, width, 42)
    text(label, x + 6, y + 12, 8.5)
    text(value, x + 8, y + 32, 13, typed)
  }
  function blank(label, value, x, y, end) {
    const start = x + print.widthOfTextAtSize(label, 10) + 6
    text(label, x, y)
    line(start, y + 3, end, y + 3)
    text(value, start + 8, y - 2, 13, typed)
  }
  function tick(label, x, y) {
    box(x, y - 10, 12, 12)
    text(label, x + 19, y)
    if (!ticks.includes(label)) return
    line(x + 2.5, y - 7.5, x + 9.5, y - 0.5, 1.2)
    line(x + 9.5, y - 7.5, x + 2.5, y - 0.5, 1.2)
  }

  text('Supplier registration', 54, 82, 25, bold)
  text('Please complete every part, and return this page to the purchasing office.', 54, 104)
  heading('Your company', 150)
  cell('Company name', company[0], 54, 162, 336)
  cell('Registration number', company[1], 390, 162, 168)
  cell('Street address', address[0], 54, 204, 236)
  cell('City', address[1], 290, 204, 168)
  cell('ZIP code', address[2], 458, 204, 100)
  cell('Email', contact[0], 54, 246, 336)
  cell('Phone', contact[1], 390, 246, 168)
  heading('What you supply', 332)
  for (const [index, label] of ['Goods', 'Services', 'Transport'].entries()) tick(label, 54 + index * 130, 360)
  heading('Payment', 412)
  blank('Bank name:', bank[0], 54, 444, 310)
  blank('Credit amount:', bank[2], 334, 444, 558)
  text('Account number', 54, 486)
  for (const [index, digit] of [...bank[1]].entries()) {
    box(136 + index * 22, 470, 22, 24)
    text(digit, 144 + index * 22, 487, 13, typed)
  }
  tick('Send statements by email', 54, 528)
  heading('Declaration', 580)
  text('The details above are correct, and we will tell the purchasing office if any of them change.', 54, 602)
  blank('Signature:', '', 54, 652, 350)
  blank('Date:', company[2], 380, 652, 558)
  text('This is a sample. The companies on it are made up.', 54, 738, 8.5)
  return document.save()
}

const vips = await loadVips()

function scan(pdf, skew) {
  const flat = vips.Image.newFromBuffer(execFileSync('pdftoppm', ['-r', '200', '-gray', '-png', '-'], { input: pdf }))
  const { width, height } = flat
  const lying = flat.extractBand(0).rotate(skew, { background: 255 }).gravity('centre', width, height)
  const resolution = { interpretation: 'b-w', xres: 200 / 25.4, yres: 200 / 25.4 }
  return lying
    .gaussblur(0.6)
    .linear(0.975, 0)
    .cast('uchar')
    .copy(resolution)
    .jpegsaveBuffer({ Q: 45, optimize_coding: true })
}

const folder = join(root, 'resources', 'samples', 'forms')
mkdirSync(folder, { recursive: true })
for (const copy of COPIES) {
  const pdf = await draw(copy)
  writeFileSync(join(folder, copy.file), copy.skew ? scan(pdf, copy.skew) : pdf)
}
vips.shutdown()
