import { z } from 'zod'
import { botSchema } from '../bot.ts'
import { listing, method } from './method.ts'

export const botMethods = {
  'bots.list': method(z.void(), listing(botSchema)),
}
