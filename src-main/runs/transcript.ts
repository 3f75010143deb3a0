import { stripVTControlCharacters } from 'node:util'
import { kindOf } from '../common/sandbox-kinds.ts'
import { asLines, describeTally } from '../common/words.ts'
import type { Change, OutputFile } from '../contract/changes.ts'
import type { Observation, RunEvent } from '../contract/run-events.ts'
import { emptyRun, reduceRun, timeWorked, type RunState, type Step } from '../contract/run-state.ts'
import { code, fenced } from '../platform/escape.ts'

interface ExportedRun {
  id: string
  events: RunEvent[]
  terminal: string
  changes: Change[]
  outputs: OutputFile[]
}

const VERDICTS: Record<Observation['status'], string> = {
  ok: 'Output:',
  failed: 'It failed:',
  'timed-out': 'It timed out:',
  blocked: 'It was blocked:',
  denied: 'You did not allow it:',
}

export function asJson(runs: ExportedRun[]): string {
  return `${JSON.stringify({ version: 1, runs }, null, 2)}\n`
}

export function asMarkdown(runs: ExportedRun[]): string {
  const blocks = runs.flatMap((run, index) => {
    const state = run.events.reduce(reduceRun, emptyRun)
    const list = (heading: string, items: string[]) => (items.length > 0 ? [heading, items.join('\n')] : [])
    const changes = asLines(run.changes, code).map(({ name, change, state }) => `- ${name}: ${change}, ${state}`)
    const outputs = run.outputs.map(({ path }) => `- ${code(path)}`)
    return [
      index === 0 ? '# Task' : state.setup?.request.resume ? '# Resumed' : '# Follow-up',
      prose(state.setup?.request.task ?? ''),
      facts(run.id, state),
      '## Steps',
      ...state.steps.flatMap((step) =>
        stepBlocks(step).map((block) => block && block.replace(/^/gm, '> '.repeat(step.depth))),
      ),
      ...ending(state),
      ...list('## Changes', changes),
      ...list('## Outputs', outputs),
    ]
  })
  return `${stripVTControlCharacters(blocks.filter(Boolean).join('\n\n'))}\n`
}

function facts(id: string, state: RunState): string {
  const { setup, status, sandbox, startedAt = 0 } = state
  const seconds = Math.round(timeWorked(state, Date.now()) / 1000)
  return [
    `- Run: ${id}, started ${new Date(startedAt).toISOString()}, ${status}`,
    setup && `- Bot: ${prose(setup.botName)}, on ${code(setup.model)}`,
    setup?.folder && `- Folder: ${code(setup.folder)} (${setup.access})`,
    sandbox && `- Where it ran: ${kindOf(sandbox).label}`,
    `- Used: ${seconds} seconds, ${describeTally(state)}`,
  ]
    .filter(Boolean)
    .join('\n')
}

function stepBlocks(step: Step): string[] {
  switch (step.kind) {
    case 'notice':
      return [`Note: ${prose(step.text)}`]
    case 'preparation':
      return [`Preparing (${step.preparation.stage}, ${step.status ?? 'unfinished'}): ${code(step.preparation.label)}`]
    case 'reply':
      return [step.reasoning && prose(step.reasoning).replace(/^/gm, '> '), step.final ? '' : prose(step.text)]
    case 'message':
      return [`You wrote: ${prose(step.text)}`]
    case 'question':
      return [
        `You were asked: ${prose(step.question.text)}`,
        step.answer ? `You answered: ${prose(step.answer)}` : 'No one answered.',
      ]
    case 'summary':
      return ['The conversation so far was summarised:', fenced(step.text)]
    case 'child':
      return [`Delegated to ${prose(step.child.name)}, on ${code(step.child.model)}: ${describeTally(step.tally)}`]
    case 'call': {
      const { summary, observation } = step
      const outcome = observation ? [VERDICTS[observation.status], fenced(observation.text)] : ['It did not finish.']
      return [fenced(summary, 'sh'), ...outcome]
    }
  }
}

function ending({ result, problem }: RunState): string[] {
  const parts = [result, problem?.message, problem?.hint].flatMap((text) => (text ? prose(text) : []))
  return parts.length > 0 ? ['## Result', ...parts] : []
}

/** Outside code, HTML and images are escaped, so that a viewer shows them as text and fetches nothing. */
function prose(text: string): string {
  const tokens = /^(`{3,})[\w-]*\n[\s\S]*?^\1`*$|(?<!`)`[^`\n]+`(?!`)|\\.|(<|!(?=\[))/gm
  return text.trim().replace(tokens, (token, _fence, markup) => (markup ? `\\${token}` : token))
}
