import { modelOf } from '../../common/bot-settings.ts'
import { push, type Handlers } from '../ipc.ts'
import { confirm } from '../questions.ts'
import type { Context } from './context.ts'

export function modelHandlers({ engine }: Context): Handlers<'models'> {
  const setup = engine.providerSetup
  return {
    'models.destination': ({ model }) => engine.providers.destination(model),
    'models.default': async () => modelOf({}, (await engine.workspace.config()).llm),
    'models.setDefault': async ({ model }) => (await setup()).setDefault(model),
    'models.chooseDefault': async ({ provider, model }) => (await setup()).chooseDefault(provider, model),
    async 'models.readiness'() {
      const { model, problem } = await (await setup()).readiness()
      const isExtensions = model && problem && (await (await engine.extensions()).model(model))
      return isExtensions ? { model } : { model, problem }
    },
    'models.providers': async () => (await setup()).list(),
    'models.list': async ({ provider }) => (await setup()).models(provider),
    'models.addProvider': async ({ provider, address }) => (await setup()).add(provider, address),
    'models.removeProvider': async ({ provider }) => (await setup()).remove(provider),
    'models.setAddress': async ({ provider, address }) => (await setup()).setAddress(provider, address),
    'models.setKey': async ({ provider, key }) => void (await (await setup()).setKey(provider, key)),
    'models.clearKey': async ({ provider }) => void (await (await setup()).clearKey(provider)),
    'models.setAuth': async ({ provider, auth, command }, window) =>
      (await setup()).setAuth(provider, auth, command, (consent) => confirm(window, tokenQuestion(consent))),
    'models.summaries': async () => (await setup()).summaries(),
    'models.setDetails': async ({ model, details }) => (await setup()).setDetails(model, details),
    'models.pull': async ({ model }) => (await setup()).pull(model, (progress) => push('models.pulling', { progress })),
    'models.cancelPull': async () => (await setup()).cancelPull(),
  }
}

function tokenQuestion({ endpoint, command }: { endpoint: string; command?: string }) {
  const { origin } = new URL(endpoint)
  if (!command) {
    return {
      message: `Send your Microsoft Entra ID token to ${origin}?`,
      detail: 'Whoever runs that address can use the token to call your Azure AI resources as you.',
      yes: 'Send the token',
    }
  }
  return {
    message: 'Run this command on your computer whenever a token is needed?',
    detail: `${command}\n\nIt runs as you, outside the sandbox. What it prints is sent to ${origin}.`,
    yes: 'Allow the command',
  }
}
