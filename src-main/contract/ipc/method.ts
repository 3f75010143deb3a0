import { z } from 'zod'

/** A call's input is parsed. Its output is only a type, since the window trusts the main process. */
export interface Method<Input extends z.ZodType, Output> {
  input: Input
  output?: { type: Output }
  gives<Given>(): Method<Input, Given>
}

export function takes<Input extends z.ZodType>(input: Input): Method<Input, void> {
  return { input, gives: <Given>() => ({ input }) as Method<Input, Given> }
}

export const command = takes(z.void())
export const gives = <Output>() => command.gives<Output>()
