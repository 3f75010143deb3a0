import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client'
import { shorten } from '../agent/summary.ts'
import type { ToolResult } from '../agent/tool.ts'
import { orUndefined } from '../contract/errors.ts'
import { fitPicture } from '../documents/fit-picture.ts'

const LONGEST_RESULT = 30_000
const MAX_PICTURES = 4

export async function toResult(
  { content, structuredContent, isError }: CallToolResult,
  redact: (text: string) => string,
  signal: AbortSignal,
): Promise<ToolResult> {
  const pictures: Uint8Array[] = []

  async function textOf(block: ContentBlock): Promise<string> {
    switch (block.type) {
      case 'text':
        return block.text
      case 'resource_link':
        return `[Resource ${block.name}: ${block.uri}]`
      case 'resource':
        return 'text' in block.resource
          ? `[Resource ${block.resource.uri}]\n${block.resource.text}`
          : `[Resource ${block.resource.uri} is not text, and is left out.]`
      case 'audio':
        return '[Audio is left out.]'
      case 'image': {
        if (pictures.length >= MAX_PICTURES) return `[An image is left out: only ${MAX_PICTURES} are shown.]`
        const fitted = await fitPicture(Buffer.from(block.data, 'base64'), 1, signal)
        if ('fault' in fitted) return `[An image is left out. ${fitted.fault}]`
        pictures.push(fitted.jpeg)
        return `[An image of ${fitted.original.width} × ${fitted.original.height} pixels follows.]`
      }
    }
  }

  const parts: string[] = []
  for (const block of content) parts.push(await textOf(block))
  const structured = JSON.stringify(structuredContent) as string | undefined
  // Most servers repeat it as text.
  if (structured && !parts.some((part) => repeats(part, structuredContent))) parts.push(structured)
  // Masked first, since a cut could leave half of a secret.
  const text = shorten(redact(parts.join('\n')), LONGEST_RESULT) || '[The tool gave no output.]'
  return { status: isError ? 'failed' : 'ok', text, pictures }
}

function repeats(text: string, structured: unknown): boolean {
  const values: unknown[] = Object.values(structured ?? {})
  if (values.length === 1 && values[0] === text) return true
  return orUndefined(() => JSON.stringify(JSON.parse(text)) === JSON.stringify(structured)) ?? false
}
