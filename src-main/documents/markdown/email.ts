import PostalMime, { type Address } from 'postal-mime'
import { htmlToMarkdown } from './html.ts'
import { paragraphs } from './table.ts'

export interface Mail {
  markdown: string
  attachments: { name: string; bytes: Buffer }[]
}

function addressOf({ name, address, group }: Address): string {
  return group ? `${name}: ${group.map(addressOf).join(', ')}` : name ? `${name} <${address}>` : (address ?? '')
}

export async function readMail(bytes: Buffer): Promise<Mail> {
  const { from, to = [], cc = [], subject, headers, text, html, attachments } = await PostalMime.parse(bytes)
  const files = attachments
    .filter(({ related }) => !related)
    .map(({ filename, content }) => ({ name: filename ?? 'unnamed', bytes: Buffer.from(content as ArrayBuffer) }))
  const fields = {
    ...{ From: from && addressOf(from), To: to.map(addressOf).join(', '), Cc: cc.map(addressOf).join(', ') },
    // As the sender wrote it, since another time zone may make it another day.
    Date: headers.find(({ key }) => key === 'date')?.value,
    ...{ Subject: subject, Attachments: files.map(({ name }) => name).join(', ') },
  }
  const head = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
  return { markdown: paragraphs([head.join('\n'), html ? htmlToMarkdown(html) : text?.trim()]), attachments: files }
}
