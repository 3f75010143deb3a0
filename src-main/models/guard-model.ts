import type { Model } from '../agent/model.ts'
import { explainFailure, explainRefusedPicture } from './failures.ts'
import type { ModelSettings } from './model-settings.ts'

/** Gives a protocol's bare model the two things that `Model` promises: a prompt stop, and errors with a remedy. */
export function guardModel(bare: Model, settings: ModelSettings): Model {
  const seesPictures = bare.seesPictures?.bind(bare)
  return {
    seesPictures:
      seesPictures &&
      ((signal) =>
        seesPictures(signal).catch((error: unknown) => {
          signal.throwIfAborted()
          throw explainFailure(error, settings)
        })),

    async reply(request) {
      request.signal.throwIfAborted()
      // An SDK may leave a listener on the signal that it is given, and a run's signal outlives many replies.
      const thisReply = new AbortController()
      const stop = () => thisReply.abort()
      request.signal.addEventListener('abort', stop)
      // An SDK does not watch the signal while it waits to retry.
      const stopped = new Promise<never>((_, reject) => thisReply.signal.addEventListener('abort', reject))
      try {
        return await Promise.race([stopped, bare.reply({ ...request, signal: thisReply.signal })])
      } catch (error) {
        request.signal.throwIfAborted()
        const hasPictures = request.messages.some((message) => message.role === 'user' && message.pictures?.length)
        throw (hasPictures && explainRefusedPicture(error, settings)) || explainFailure(error, settings)
      } finally {
        request.signal.removeEventListener('abort', stop)
      }
    },
  }
}
