// What a server should have taken out of a reply's text, and did not: reasoning, and calls of tools.
import type { ModelRequest, ToolSpec } from '../agent/model.ts'

const OPENING = /^\s*(?:<(think|thinking|thought|reasoning|seed:think)>|\[THINK\])/
/** Some chat templates write the opening tag themselves. */
const LONE_CLOSING = /^ *<\/think>|<\/think> *$/m
const LONGEST_TAG = '</seed:think>'.length
const FENCED = /^ *(`{3,}|~{3,})[^]*?(\1 *$|$(?![^]))/gm

/** A block that is never closed runs to the end. */
function splitThinking(text: string): { reasoning: string; answer: string } {
  const [opening, tag] = OPENING.exec(text) ?? []
  if (!opening) return { reasoning: '', answer: text }
  const closing = tag ? `</${tag}>` : '[/THINK]'
  const [reasoning = '', ...rest] = text.slice(opening.length).split(closing)
  return { reasoning, answer: rest.join(closing).trimStart() }
}

export function withoutThinking(text: string): string {
  let answer = text
  while (OPENING.test(answer)) answer = splitThinking(answer).answer
  if (answer !== text || !text.includes('</think>')) return answer
  const prose = text.replace(FENCED, (code) => '`'.repeat(code.length))
  const lone = LONE_CLOSING.exec(prose)
  return lone && !prose.slice(0, lone.index).includes('<think>')
    ? text.slice(lone.index + lone[0].length).trimStart()
    : text
}

/** Passes a leading block on as reasoning while it streams. What may be the start of a tag waits for the next piece. */
export function sortingThinking(onDelta: ModelRequest['onDelta']): ModelRequest['onDelta'] {
  let [whole, told, isAnswering] = ['', 0, false]
  return (part, piece) => {
    if (part === 'reasoning' || isAnswering) return onDelta(part, piece)
    whole += piece
    if (whole.trimStart().length < LONGEST_TAG && /^(<[a-z:]*|\[[A-Z]*)?$/.test(whole.trimStart())) return
    const { reasoning, answer } = splitThinking(whole)
    const sure = answer ? reasoning : reasoning.replace(/(<\/?[a-z:]*|\[\/?[A-Z]*)$/, '')
    if (sure.length > told) onDelta('reasoning', sure.slice(told))
    told = sure.length
    isAnswering = answer !== ''
    if (isAnswering) onDelta('text', answer)
  }
}

/** These mean a call whichever tool they name. */
const MARKS = [
  // Qwen, Hermes, GLM, MiniMax, Granite, Claude's older form
  /<(\w+:)?(tool_calls?|tool_use|function_calls?|toolcall)>\s*([<{[]|\w+\s*[<({\n])/i,
  /<function=[\w.-]+>|<start_function_call>|｜DSML｜/,
  // Llama, DeepSeek, Kimi, Phi, Cohere, InternLM, gpt-oss, Mistral, LM Studio
  /<[|｜](python_tag|tool[_▁]?call|START_ACTION|action_start)|\bto=functions\.\w|\[TOOL_(CALLS|REQUEST)\]|\bfunctools\[\{/,
  /^Action: *[\w.-]+\s+Action Input:/m,
  /^\s*\{[^]*"task_done"\s*:\s*false/,
]
const ANNOUNCES =
  /\b(I will|I['’]ll|I am going to|I need to|let me|let['’]s|calling|here is the call)\b|(^|[.!] )(now|next|first)\b/im
const EXPLAINS = /\b(example|e\.g|looks? like|format|syntax|would|could|you can)\b/i
const INDENTED = /\n\n(?: {4}.*(?:\n|$))+/g
/** After a call, a model says no more than that it waits. */
const LONGEST_TAIL = 120

function callPatternsFor(tools: readonly ToolSpec[]): RegExp[] {
  const anyOf = (words: string[]) => `(?:${words.map((word) => word.replace(/\W/g, '\\$&')).join('|')})`
  const name = `(?:functions\\.|default_api\\.)?${anyOf(tools.map((tool) => tool.name))}`
  const own = tools.flatMap(({ parameters }) => Object.keys(Object(parameters.properties) as object))
  const given = `["']${anyOf(['arguments', 'parameters', 'args', 'input', 'action_input', ...own])}["']\\s*:`
  const named = `["'](name|tool|tool_name|function|action)["']\\s*:\\s*["']${name}["']`
  const sources = [
    `${named}\\s*,\\s*${given}`,
    `\\{\\s*["']arguments["'].{0,4000}?${named}`,
    `^[ \\t]*(\\[|print\\()?${name}(\\(\\s*(\\w+ ?=|[{"'])|(\\[ARGS\\])?\\{)`,
    `^[ \\t]*<${name}>\\s*[<{]|<(\\w+:)?(invoke|function) name=["']${name}["']`,
  ]
  return [...MARKS, ...sources.map((source) => new RegExp(source, 'm'))]
}

/** Whether the model meant to call a tool. What is set as code is an example, unless the reply only leads up to it. */
export function holdsWrittenCall(text: string, tools: readonly ToolSpec[]): boolean {
  if (tools.length === 0) return false
  const patterns = callPatternsFor(tools)
  const isCall = (part: string) => patterns.some((pattern) => pattern.test(part))

  const prose = text
    .replace(FENCED, '')
    .replace(INDENTED, '\n')
    .replace(/`[^`\n]+`/g, '')
  if (isCall(prose)) return true
  if (!prose.trim()) return isCall(text.replace(/^\s*(`+|~+)(\w*\n)?/, ''))
  const last = text.match(FENCED)?.at(-1)
  if (!last || text.trimEnd().length - text.lastIndexOf(last) - last.length > LONGEST_TAIL) return false
  return ANNOUNCES.test(prose) && !EXPLAINS.test(prose) && isCall(last.replace(/^.*\n/, ''))
}
