import { expect, test } from 'vitest'
import { phraseOf } from './step-phrase.ts'

test.each([
  ['ls -la', 'List files'],
  ['cat "docs/a note.md" 2>/dev/null', 'Read a note.md'],
  ["cat > out.csv <<'END'\nrm -rf x\nEND", 'Write out.csv'],
  ['mv -n a.pdf b.pdf; mv -n c.pdf d.pdf; ls', 'Move or rename 2 files and list files'],
  ['for f in *.tmp; do rm "$f"; done', 'Delete files'],
  ['ls; cat a; grep x b; wc c; echo "$(rm d)"', 'Delete d, search in files and more'],
  ['find . -name "*.bak" -delete', 'Delete files'],
  ['find . -exec rm {} +', 'Delete files'],
  ['ls | xargs -n1 rm', 'Delete files and list files'],
  ['sed -i s/a/b/ x', 'Change files'],
  ['cat a; sudo frobnicate', 'Run a command and read a'],
  ['echo "unclosed', 'Run a command'],
])('%s', (command, phrase) => {
  expect(phraseOf('shell', JSON.stringify({ command }))).toBe(phrase)
})

test('other tools, and arguments that are no JSON', () => {
  expect(phraseOf('read_document', '{"paths":["a","b"]}')).toBe('Read 2 files')
  expect(phraseOf('read_document', '{"path":"."}')).toBe('Read the folder')
  expect(phraseOf('edit_workbook', '{"path":"x/Sales.xlsx"}')).toBe('Change cells in Sales.xlsx')
  expect(phraseOf('write_document', '{"path":')).toBe('Write files')
  expect(phraseOf('constructor', 'null')).toBe('Use the tool constructor')
})
