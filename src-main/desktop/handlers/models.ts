import type { Context } from '../context.ts'
import { push, type Handlers } from '../ipc.ts'

export function modelHandlers({ engine }: Context): Handlers<'models'> {
  const setup = () => engine.providers.setup()
  return {
    'models.destination': ({ model }) => engine.providers.destination(model),
    'models.default': () => engine.defaultModel(),
    'models.setDefault': async ({ model }) => (await setup()).setDefault(model),
    'models.readiness': async () => (await setup()).readiness(),
    'models.providers': async () => (await setup()).list(),
    'models.list': async ({ provider }) => (await setup()).models(provider),
    'models.addProvider': async ({ provider, address }) => (await setup()).add(provider, address),
    'models.removeProvider': async ({ provider }) => (await setup()).remove(provider),
    'models.setAddress': async ({ provider, address }) => (await setup()).setAddress(provider, address),
    'models.setKey': async ({ provider, key }) => void (await (await setup()).setKey(provider, key)),
    'models.clearKey': async ({ provider }) => void (await (await setup()).clearKey(provider)),
    'models.pull': async ({ model }) => (await setup()).pull(model, (progress) => push('models.pulling', { progress })),
    'models.cancelPull': async () => (await setup()).cancelPull(),
  }
}
