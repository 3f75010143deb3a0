// What a server should have taken out of a reply's text, and did not: reasoning, and calls of tools.
import type { ModelRequest, ToolSpec } from '../agent/model.ts'

const OPENING = /^\s*<(think|thinking|thought|reasoning)>/
/** Some chat templates write the opening tag themselves. */
const LONE_CLOSING = /^(?:(?!<think>|`<\/think>|^ *```)[^])*?^ *<\/think> *$/m
const LONGEST_TAG = '</reasoning>'.length

/** A block that is never closed runs to the end. */
export function splitThinking(text: string): { reasoning: string; answer: string } {
  const [opening, tag] = OPENING.exec(text) ?? []
  if (!opening) return { reasoning: '', answer: text }
  const [reasoning = '', ...rest] = text.slice(opening.length).split(`</${tag}>`)
  return { reasoning, answer: rest.join(`</${tag}>`).trimStart() }
}

export function withoutThinking(text: string): string {
  const { answer } = splitThinking(text)
  const lone = answer.includes('</think>') && LONE_CLOSING.exec(answer)
  return lone && lone.index === 0 ? answer.slice(lone[0].length).trimStart() : answer
}

/** Passes a leading block on as reasoning while it streams. What may be the start of a tag waits for the next piece. */
export function sortingThinking(onDelta: ModelRequest['onDelta']): ModelRequest['onDelta'] {
  let [whole, told, isAnswering] = ['', 0, false]
  return (part, piece) => {
    if (part === 'reasoning' || isAnswering) return onDelta(part, piece)
    whole += piece
    if (whole.trimStart().length < LONGEST_TAG && /^\s*(<[a-z]*)?$/.test(whole)) return
    const { reasoning, answer } = splitThinking(whole)
    const sure = answer ? reasoning : reasoning.replace(/<\/?[a-z]*$/, '')
    if (sure.length > told) onDelta('reasoning', sure.slice(told))
    told = sure.length
    isAnswering = answer !== ''
    if (isAnswering) onDelta('text', answer)
  }
}

const FENCED = /^ *(`{3,}|~{3,})[^]*?(^ *\1 *$|$(?![^]))/gm
const MARKS = [
  // Qwen, Hermes, GLM, MiniMax, Granite, Claude's older form
  /<(\w+:)?(tool_calls?|tool_use|function_calls?|toolcall)>\s*([<{[]|\w+\s*[<({\n])/i,
  /<function=[\w.-]+>|<(\w+:)?(invoke|function) name=/,
  // Llama, DeepSeek, Kimi, Phi, gpt-oss, Mistral, LM Studio
  /<[|｜](python_tag|tool[_▁]?call)|\bto=functions\.\w|\[TOOL_(CALLS|REQUEST)\]|\bfunctools\[\{/,
  /^Action: *[\w.-]+\s+Action Input:/m,
  /^\s*\{[^]*"task_done"\s*:\s*false/,
]
const ANNOUNCES = /\b(I will|I'll|I’ll|I am going to|I need to|let me|let's|now|next|first|calling|running)\b/i
const EXPLAINS = /\b(example|e\.g|looks? like|format|syntax|would|could|you)\b/i

/** Whether the model meant to call a tool. Code in a fence is an example, unless the reply only leads up to it. */
export function holdsWrittenCall(text: string, tools: readonly ToolSpec[]): boolean {
  if (tools.length === 0) return false
  const name = `(?:functions\\.)?(?:${tools.map((tool) => tool.name.replace(/\W/g, '\\$&')).join('|')})`
  const named = new RegExp(`["'](name|tool|tool_name|function|action)["']\\s*:\\s*["']${name}["']`)
  const given = /["'](arguments|parameters|args|input|action_input)["']\s*:/
  const bare = new RegExp(`^\\s*(\\[|print\\()?${name}\\(\\w+ ?=|^\\s*<${name}>\\s*[<{]`, 'm')
  const isCall = (part: string) =>
    [...MARKS, bare].some((mark) => mark.test(part)) || (named.test(part) && given.test(part) && /[}\]]\s*$/.test(part))

  const prose = text.replace(FENCED, '').replace(/`[^`\n]+`/g, '')
  if (isCall(prose)) return true
  const last = text.match(FENCED)?.at(-1)
  if (!last || !text.trimEnd().endsWith(last.trimEnd())) return false
  const isLedUpTo = !prose.trim() || (ANNOUNCES.test(prose) && !EXPLAINS.test(prose))
  return isLedUpTo && isCall(last.replace(/^.*\n|\n *(`{3,}|~{3,}) *$/g, ''))
}
