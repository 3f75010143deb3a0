import { expect, test } from 'vitest'
import { coerce } from './coerce.ts'

const strings = { type: 'array', items: { type: 'string' } }

test.each([
  ['30', { type: 'integer' }, 30],
  ['False', { type: 'boolean' }, false],
  ['["a.pdf"]', strings, ['a.pdf']],
  ['a.pdf', strings, ['a.pdf']],
  ['"a.pdf"', strings, ['a.pdf']],
  ['[2024] a.pdf', strings, ['[2024] a.pdf']],
  ['["1", 2]', { type: 'array', items: { type: 'number' } }, [1, 2]],
  [3, { type: 'string' }, '3'],
  ['{"n": "1"}', { type: 'object', properties: { n: { type: 'integer' } } }, { n: 1 }],
  [{ n: null, s: '' }, { type: 'object', properties: { n: { type: 'integer' }, s: { type: 'string' } } }, { s: '' }],
])('%j under %j is %j', (given, schema, meant) => expect(coerce(given, schema)).toEqual(meant))

test.each([
  ['007', { anyOf: [{ type: 'string' }, { type: 'number' }] }],
  ['12', { type: ['number', 'string'] }],
  ['12', {}],
  ['1,200', { type: 'number' }],
  ['2.5', { type: 'integer' }],
  ['12345678901234567890', { type: 'integer' }],
  [1.1, { type: 'string' }],
  ['yes', { type: 'boolean' }],
  ["['a', 'b']", strings],
  ['["a", "b"', strings],
  ['', strings],
  [{ n: null }, { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] }],
])('%j under %j stays as it is', (given, schema) => expect(coerce(given, schema)).toEqual(given))
