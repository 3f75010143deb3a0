import { expect, test } from 'vitest'
import { planEdit } from './text-edit.ts'

function edited(file: Buffer, oldText: string, newText: string) {
  const edit = planEdit(file, oldText, newText)
  return 'fault' in edit
    ? edit.fault
    : Buffer.concat([file.subarray(0, edit.start), edit.bytes, file.subarray(edit.end)])
}

test.each([
  ['CRLF', 'a\r\nb\r\nc', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc'],
  ['a new line after the last of a CRLF file', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['a deleted CRLF line', 'a\r\nb\r\nc\r\n', '\nb', '', 'a\r\nc\r\n'],
  ['mixed line ends', 'a\r\nb\nc\r\nd', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\r\nB\nc\r\nd'],
  ['CRLF sent for an LF file', 'a\nb\n', 'a\r\nb', 'c\r\nd', 'c\nd\n'],
  ['a byte-order mark', '\uFEFFcafé 1', 'café', 'cafè $& 😀', '\uFEFFcafè $& 😀 1'],
])('an edit keeps the rest, with %s', (_, before, oldText, newText, after) => {
  expect(edited(Buffer.from(before), oldText, newText)).toEqual(Buffer.from(after))
  const wide = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')
  expect(edited(wide(before), oldText, newText)).toEqual(wide(after))
})

test.each([
  ['x\ny\nx\n', 'x', /more than one place \(line 1, 3\)/],
  ['aaa', 'aa', /more than one place/],
  ['one\n\tif (a)\n', '  if (a)', /Line 2 has it with other spaces/],
  ['one\ntwo\nthree\n', 'two\nfour', /first line is at line 2/],
  ['one', 'two', /not in the file/],
  ['caf\xe9', 'café', /not UTF-8/],
])('in %j, %j is refused with a reason', (file, oldText, reason) => {
  expect(edited(Buffer.from(file, 'latin1'), oldText, 'new')).toMatch(reason)
})
