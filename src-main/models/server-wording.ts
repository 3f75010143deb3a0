// Few servers give these refusals a code of their own, so they are told by their words.
const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'i')

export const OVERFLOW = anyOf(
  // OpenAI, Azure, OpenRouter, vLLM, DeepSeek, Mistral, Ollama, llama.cpp, LM Studio
  /context[ _](length|window|size|limit)/,
  // Anthropic, Bedrock, xAI, Z.ai
  /(prompt|input) (is )?too long|maximum (prompt|model) length|prompt exceeds max/,
  // Gemini, Copilot, OpenAI's limit on input alone
  /(input|prompt) token(s| count).{0,40}exceed/,
  // Groq, Cerebras, Kimi, Qwen
  /reduce the length of the messages|exceeded model token limit|range of input length/,
  // Text Generation Inference, Together
  /`inputs` tokens \+ `max_new_tokens`|maximum allowed input length/,
)

export const REFUSED_PICTURE = /image|\bvision|multi-?modal|content.*must be a string/i

export const NO_TOOLS = anyOf(
  // Ollama, DeepSeek, OpenRouter
  /(not|n't|no endpoints found that) support (tool|function)(s\b|[ _-](use|call))/,
  // OpenAI, Groq, Gemini
  /(tools|tool use|(tool|function)[ _]call(s|ing))\W{1,3}(is|are) (not (supported|enabled)|unsupported)/,
  /(unsupported|unknown|unrecognized) (parameter|param|request argument supplied):? \W?tools(?![\w.[])/,
  // vLLM and llama.cpp, when started without it
  /--enable-auto-tool-choice|requires --jinja/,
)

export const NO_SCHEMA = /\bformat\b|response_format|schema|structured output|grammar/i

const NOT_TAKEN =
  /(not|n't) (be )?(support|allow|permitt|available|enabled)|unsupported|unknown|unrecognized|deprecated/

/** The server names this parameter as one that the model does not take. A misspelt value is not matched. */
export const notTaken = ({ source }: RegExp) => new RegExp(`^(?=.*(${source}))(?=.*(${NOT_TAKEN.source}))`, 'is')

const DETAIL_LIMIT = 400

export function statusOf(error: unknown): number | undefined {
  const { status, status_code } = Object(error) as { status?: unknown; status_code?: unknown }
  return [status, status_code].find((value) => typeof value === 'number')
}

export function presentable(text: string, secrets: string[]): string {
  // One may be the start of another.
  const masked = [...secrets]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
  const line = masked.replace(/\s+/g, ' ').trim()
  return line.length > DETAIL_LIMIT ? `${line.slice(0, DETAIL_LIMIT)}…` : line
}
