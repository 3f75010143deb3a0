import { z } from 'zod'
import { toolFileSchema } from '../tool-definition.ts'
import { listing, method } from './method.ts'

export const toolMethods = {
  'tools.list': method(z.void(), listing(toolFileSchema)),
}

export type ToolPushes = Record<never, never>
