// The Markdown that a model wrote, as the writers take it.
import { decodeHTMLStrict } from 'entities'
import { marked, type MarkedToken, type Token } from 'marked'

/** A line break stays one, as in an address. XML cannot hold the other control characters. */
export const tokensOf = (markdown: string) =>
  marked.lexer(markdown.replace(/[^\P{Cc}\t\n]|\p{Cs}/gu, ''), { gfm: true, breaks: true }) as MarkedToken[]

/** HTML stays text, but for `<br>`. */
export function plainText(tokens: Token[]): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === 'br' || /^<br\s*\/?>$/i.test(token.raw)) return '\n'
      if ('tokens' in token && token.tokens) return plainText(token.tokens)
      return token.type === 'text' ? decodeHTMLStrict(token.text) : 'text' in token ? token.text : token.raw
    })
    .join('')
}
