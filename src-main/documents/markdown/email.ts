import PostalMime, { type Address } from 'postal-mime'
import { documentLimits } from '../common/limits.ts'
import { htmlToMarkdown } from './html.ts'
import { paragraphs } from './table.ts'

export interface Mail {
  markdown: string
  attachments: { name: string; bytes: Buffer }[]
}

function addressOf({ name, address, group }: Address): string {
  return group
    ? `${name}: ${group.map(addressOf).join(', ')}`
    : name && address
      ? `${name} <${address}>`
      : name || (address ?? '')
}

export async function readMail(bytes: Buffer): Promise<Mail> {
  const { from, replyTo, to, cc, bcc, subject, headers, text, html, attachments } = await PostalMime.parse(bytes)
  const files = attachments
    // The pictures within its text are mostly logos.
    .filter(
      ({ related, mimeType, disposition }) =>
        !related || disposition === 'attachment' || !mimeType.startsWith('image/'),
    )
    .map(({ filename, content }) => ({ name: filename ?? 'unnamed', bytes: Buffer.from(content as ArrayBuffer) }))
  const listOf = (addresses: Address[] = []) => addresses.map(addressOf).join(', ')
  const fields = {
    ...{ From: from && addressOf(from), 'Reply-To': listOf(replyTo), To: listOf(to), Cc: listOf(cc), Bcc: listOf(bcc) },
    // As the sender wrote it, since another time zone may make it another day.
    Date: headers.find(({ key }) => key === 'date')?.value,
    ...{ Subject: subject, Attachments: files.map(({ name }) => name).join(', ') },
  }
  const head = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
  const { attachments: most } = documentLimits
  const unread = files.length > most && `[Only the first ${most} attachments are read.]`
  return {
    markdown: paragraphs([head.join('\n'), unread, (html && htmlToMarkdown(html)) || text?.trim()]),
    attachments: files,
  }
}
