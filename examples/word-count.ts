import type { ExtensionContext } from 'botyard'

export function register(mb: ExtensionContext) {
  mb.tool({
    name: 'word_count',
    description: 'Count the words in a piece of text.',
    input: mb.z.object({ text: mb.z.string().describe('Text to count words in.') }),
    run: ({ text }) => ({ words: text.split(/\s+/).filter(Boolean).length }),
  })
}
