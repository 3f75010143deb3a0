import type { ModelServer, Script, ScriptedReply } from './model-server.ts'

export const callOf = (name: string, input: object): ScriptedReply => ({ calls: [{ name, arguments: input }] })

/** A model that gives these replies in turn, and then answers with the last observation. */
export const replies =
  (...list: ScriptedReply[]): Script =>
  ({ turn, lastObservation }) =>
    list[turn] ?? { text: lastObservation ?? 'Nothing to do.' }

/** What the tools told the model in the latest run. */
export const observationsOf = ({ requests }: ModelServer) =>
  requests.at(-1).messages.flatMap(({ role, text }) => (role === 'tool' ? text : []))
