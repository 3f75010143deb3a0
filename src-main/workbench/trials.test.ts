import { expect, test } from 'vitest'
import { Redactor } from '../agent/redactor.ts'
import { liveMask } from './trials.ts'

const SECRET = 'tok-5512-private'

test('typed letters echo at once, though a secret starts with them', () => {
  const mask = liveMask(new Redactor([SECRET]))
  expect([...'ttotal tok\r'].map(mask)).toEqual([...'ttotal tok\r'])
})

test('wherever output is cut, at most three letters of a secret show', () => {
  const line = `a ${SECRET} b`
  for (let cut = 0; cut < line.length; cut++) {
    const mask = liveMask(new Redactor([SECRET]))
    expect(mask(line.slice(0, cut)) + mask(line.slice(cut))).toMatch(/^a (t|to|tok)?\[secret\] b$/)
  }
})
