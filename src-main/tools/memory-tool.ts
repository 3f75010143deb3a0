import { z } from 'zod'
import type { Progress } from '../agent/environment.ts'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { errorCode } from '../platform/files.ts'
import { MEMORIES, MemoryFault, memoryLimits, MemoryStore } from './memory-store.ts'
import { planEdit } from './text-edit.ts'

// The names are those of Anthropic's memory tool, which models already know.
const input = z.object({
  command: z.enum(['view', 'create', 'str_replace', 'insert', 'delete', 'rename', 'clear']),
  path: z.string().nullish().describe(`A note or folder in ${MEMORIES}.`),
  view_range: z.array(z.int()).length(2).nullish().describe('For view: the first and last line. -1 is the end.'),
  file_text: z.string().nullish().describe('For create: the whole note. It replaces one of that name.'),
  old_str: z.string().nullish().describe('For str_replace: text that is in the note exactly once.'),
  new_str: z.string().nullish().describe('For str_replace: what takes its place.'),
  insert_line: z.int().min(0).nullish().describe('For insert: the line that the text goes after. 0 is the top.'),
  insert_text: z.string().nullish().describe('For insert.'),
  old_path: z.string().nullish().describe('For rename.'),
  new_path: z.string().nullish().describe('For rename.'),
})
type Input = z.infer<typeof input>

const linesOf = (text: string) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'))

/** `folder` is on the host, and outlives the run. */
export function memoryTool(folder: string, progress: Progress): Tool<Input> {
  const store = new MemoryStore(folder)
  const { noteBytes, notes } = memoryLimits
  return {
    name: 'memory',
    description:
      `Keeps your notes in ${MEMORIES} from one run to the next. The shell cannot reach them. ` +
      `There is room for ${notes} notes of up to ${noteBytes} bytes. "clear" deletes them all.`,
    input,
    summarize: ({ command, path, old_path, new_path }) =>
      ['memory', command, old_path ?? path, new_path].filter(Boolean).join(' '),
    async run(call) {
      const result = await carryOut(store, call).then(
        (text): ToolResult => ({ status: 'ok', text }),
        // The system's own message would give away a path on the host.
        (error: unknown): ToolResult => ({
          status: 'failed',
          text: error instanceof MemoryFault ? error.message : `The notes cannot be used (${errorCode(error)}).`,
        }),
      )
      progress.output(`${result.text}\n`)
      return result
    },
  }
}

async function carryOut(store: MemoryStore, call: Input): Promise<string> {
  function given<Key extends keyof Input>(key: Key): NonNullable<Input[Key]> {
    const value = call[key]
    if (value === undefined || value === null) throw new MemoryFault(`"${call.command}" needs "${key}".`)
    return value
  }

  switch (call.command) {
    case 'view':
      return view(store, call)
    case 'create':
      await store.write(given('path'), given('file_text'))
      return `Saved ${given('path')}.`
    case 'str_replace': {
      const note = Buffer.from(await store.read(given('path')))
      if (given('old_str') === '') throw new MemoryFault('"old_str" cannot be empty.')
      const edit = planEdit(note, given('old_str'), call.new_str ?? '')
      if ('fault' in edit) throw new MemoryFault(edit.fault)
      const changed = Buffer.concat([note.subarray(0, edit.start), edit.bytes, note.subarray(edit.end)])
      await store.write(given('path'), changed.toString())
      return `Changed ${given('path')} at line ${edit.line}.`
    }
    case 'insert': {
      const lines = linesOf(await store.read(given('path')))
      if (given('insert_line') > lines.length) throw new MemoryFault(`Give a line from 0 to ${lines.length}.`)
      lines.splice(given('insert_line'), 0, ...linesOf(given('insert_text')))
      await store.write(given('path'), `${lines.join('\n')}\n`)
      return `Added to ${given('path')}.`
    }
    case 'delete':
      await store.delete(given('path'))
      return `Deleted ${given('path')}.`
    case 'rename':
      await store.rename(call.old_path || call.path || given('old_path'), given('new_path'))
      return `Renamed to ${given('new_path')}.`
    case 'clear':
      if (call.path && !/^\/memories\/?$/.test(call.path)) {
        throw new MemoryFault('"clear" takes no path, and deletes every note. Use "delete" for one.')
      }
      await store.clear()
      return 'Every note is deleted.'
  }
}

async function view(store: MemoryStore, { path, view_range }: Input): Promise<string> {
  const found = await store.view(path || MEMORIES)
  if (typeof found !== 'string') {
    return found.map((note) => `${note.path} (${note.size} bytes)`).join('\n') || 'There are no notes yet.'
  }
  const lines = linesOf(found).map((line, index) => `${index + 1}\t${line}`)
  const [first = 1, last = -1] = view_range ?? []
  const shown = lines.slice(Math.max(first, 1) - 1, last < 0 ? undefined : last)
  return shown.join('\n') || `The note has ${lines.length} lines.`
}
