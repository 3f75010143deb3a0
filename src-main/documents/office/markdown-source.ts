// The Markdown that a model wrote, as the writers take it.
import { decodeHTMLStrict } from 'entities'
import { Marked, type MarkedToken, type Token } from 'marked'

// The stars of 2*3*4 and the tildes of ~5-~10 are text. `false` hands the rest to the usual rule.
const marked = new Marked({
  gfm: true,
  breaks: true,
  tokenizer: {
    emStrong: (source, _, before = '') => (/[\p{L}\d]/u.test(before) && /^\*(?!\*)/.test(source) ? undefined : false),
    del: (source) => (source.startsWith('~~') ? false : undefined),
  },
})

/** A line break stays one, as in an address. XML cannot hold the other control characters. */
export const tokensOf = (markdown: string) =>
  marked.lexer(markdown.replace(/[^\P{Cc}\t\n]|\p{Cs}/gu, '')) as MarkedToken[]

/** HTML stays text, but for `<br>`. A link keeps its address. */
export function plainText(tokens: Token[]): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === 'br' || /^<br\s*\/?>$/i.test(token.raw)) return '\n'
      if (token.type === 'link' && token.raw.startsWith('[') && token.text !== token.href)
        return `${plainText(token.tokens)} (${token.href})`
      if (token.type === 'list')
        return token.items
          .map(({ raw, tokens }) => `${/\S+/.exec(raw)?.[0]} ${tokens.map((one) => plainText([one])).join('\n')}`)
          .join('\n')
      if ('tokens' in token && token.tokens) return plainText(token.tokens)
      return token.type === 'text' ? decodeHTMLStrict(token.text) : 'text' in token ? token.text : token.raw
    })
    .join('')
}
