import { z } from 'zod'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { fitPicture } from '../documents/fit-picture.ts'
import { describeFault, type Sandbox } from './command-runner.ts'

const MAX_MEGABYTES = 50

const input = z.object({
  path: z.string().min(1).describe('The file, as you would name it in the shell.'),
  page: z.int().min(1).nullish().describe('Of a PDF. The first is the default.'),
})

export function viewImageTool({ environment, progress }: Sandbox): Tool<z.infer<typeof input>> {
  async function view(path: string, page: number, signal: AbortSignal): Promise<ToolResult> {
    const found = await environment.readFile(path, { maxBytes: MAX_MEGABYTES * 1e6, signal })
    if ('fault' in found) return { status: 'failed', text: describeFault(found.fault, MAX_MEGABYTES) }
    const fitted = await fitPicture(found.bytes, page, signal)
    if ('fault' in fitted) return { status: 'failed', text: fitted.fault }
    const [original, shown] = [fitted.original, fitted.shown].map(({ width, height }) => `${width} × ${height}`)
    const size = `${path} is ${original} pixels${original === shown ? '' : `, and is shown at ${shown}`}.`
    const text = fitted.pageCount ? `This is page ${page} of ${fitted.pageCount} of ${path}.` : size
    return { status: 'ok', text, pictures: [fitted.jpeg] }
  }

  return {
    name: 'view_image',
    description:
      'Shows you a page of a PDF, or an image file: PNG, JPEG, WebP, GIF or TIFF. A large one is scaled down.',
    input,
    summarize: ({ path, page }) => `view_image ${path}${page ? ` (page ${page})` : ''}`,
    async run({ path, page }, signal) {
      const result = await view(path, page ?? 1, signal)
      progress.output(`${result.text}\n`)
      return result
    },
  }
}
