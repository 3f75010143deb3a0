import { dialog, type BrowserWindow, type MessageBoxOptions } from 'electron'
import { kindOf, placeInWords, unenforced } from '../common/sandbox-kinds.ts'
import type { AskConsent, Consent, HostToolFacts, UnconfinedFacts } from '../contract/consent.ts'
import type { SandboxChoice } from '../contract/settings.ts'
import type { RunControls } from '../runs/admission.ts'
import { approveInPage } from './approvals.ts'

/** A native dialog does not scroll. */
const MAX_LINES = 30
const LINE_WIDTH = 100

interface Question {
  message: string
  detail: string
  /** The button that goes ahead. Return and Escape both choose the other one. */
  yes: string
}

export function asOptions({ message, detail, yes }: Question): MessageBoxOptions {
  return { type: 'warning', message, detail, buttons: [yes, 'Cancel'], defaultId: 1, cancelId: 1, noLink: true }
}

/** A native dialog, so that nothing in the page can answer for the user. */
export async function confirm(window: BrowserWindow | undefined, question: Question): Promise<boolean> {
  const options = asOptions(question)
  const { response } = await (window ? dialog.showMessageBox(window, options) : dialog.showMessageBox(options))
  return response === 0
}

export const askConsentIn =
  (window: BrowserWindow): AskConsent =>
  (consent) =>
    confirm(window, questionFor(consent))

export const controlsIn = (window: BrowserWindow) => ({ ask: askConsentIn(window), approve: approveInPage })

/** For a run that the user talks with. The page learns of a question from its events, and answers through `runs`. */
export const conversationIn = (window: BrowserWindow): RunControls => ({
  ...controlsIn(window),
  answer: () => new Promise(() => {}),
  keepsWarm: true,
})

function questionFor(consent: Consent): Question {
  if (consent.kind === 'broad-folder') {
    return {
      message: `Give this bot everything in ${consent.path}?`,
      detail:
        'That includes your documents and saved keys, and what it reads is sent to the model. A folder inside it is safer.',
      yes: 'Give it everything',
    }
  }
  if (consent.kind === 'direct-access') {
    return {
      message: `Let "${consent.bot}" change files directly, with no undo?`,
      detail: `What it overwrites or deletes in ${consent.folder} is gone for good. With “Changes are applied when it ends”, you get the same result and can undo it.\n\nYou will not be asked again for this bot.`,
      yes: 'Change files directly',
    }
  }
  if (consent.kind === 'host-tool') return trustQuestion(consent)
  if (consent.kind === 'unconfined') return unconfinedQuestion(consent)
  const wants = [
    ...consent.variables.map((name) => `• the secret ${name}`),
    ...consent.outsideFiles.map((path) => `• a copy of ${path}`),
  ]
  return {
    message: `Allow the tool "${consent.tool}" to have these?`,
    detail: `${wants.join('\n')}\n\nA bot that uses this tool can read them. You will be asked again only if the tool changes.`,
    yes: 'Allow',
  }
}

function unconfinedQuestion({ bot, host, unenforced, tools }: UnconfinedFacts): Question {
  const parts = [
    unenforced.map((sentence) => `• ${sentence}`).join('\n'),
    tools.length > 0 && `These tools are installed or set up there too: ${tools.join(', ')}.`,
    'A file or page that the bot reads can steer it, so do this only for work that you trust.',
    `You will be asked again after a change to its job${host ? ', its tools or the host' : ' or its tools'}.`,
  ]
  return {
    message: `Let "${bot}" run commands on ${host ? `the SSH host ${host}` : 'this computer, with no sandbox'}?`,
    detail: parts.filter(Boolean).join('\n\n'),
    yes: host ? 'Run on that host' : 'Run with no sandbox',
  }
}

/** The command line takes the config's word for it, so the page must not be able to write this unseen. */
export function defaultPlaceQuestion(kind: SandboxChoice): Question {
  const place = placeInWords(kind) + (kindOf(kind).hasNoSandbox ? ',' : '')
  return {
    message: `Make ${place} the place where bots work?`,
    detail: `${unenforced(kind, { network: 'none' }).join(' ')}\n\nThis window asks again for each bot. The command line and the library do not.`,
    yes: 'Make it the default',
  }
}

function trustQuestion({ tool, file, actions, variables, companions }: HostToolFacts): Question {
  const all = [...actions, ...companions.map((path) => `uses the file: ${path}`)].map((action) => `• ${action}`)
  const lines = all.join('\n').match(new RegExp(`.{1,${LINE_WIDTH}}`, 'gu')) ?? []
  const hidden = lines.length - MAX_LINES
  const parts = [
    'It runs outside the sandbox, with all of your rights: it can read, change and send any of your files.',
    hidden > 0 ? lines.slice(0, MAX_LINES).join('\n') : all.join('\n'),
    hidden > 0 && `${hidden} MORE LINES DO NOT FIT HERE. Read the file before you trust it.`,
    variables.length > 0 && `It gets these secrets: ${variables.join(', ')}.`,
    `You will be asked again after any change to ${file} or its files.`,
  ]
  return {
    message: `Trust the tool "${tool}" to run on this computer?`,
    detail: parts.filter(Boolean).join('\n\n'),
    yes: 'Trust and run',
  }
}
