import type { Script } from './model-server.ts'

/** A scripted model that knows no form: it finds an image, runs OCR on it, and writes up what came back. */
export const formReader: Script = ({ system, messages, turn }) => {
  const [listing, words, saved] = messages.filter(({ role }) => role === 'tool').map(({ text }) => text)
  if (!system.includes('ocr FILE --words')) return { text: 'I was given no tool that reads images.' }
  if (turn === 0) return { text: 'First I will see what is in the folder.', command: 'ls -1' }

  const stem = listing.match(/^([\w-]+)\.png$/m)?.[1]
  if (!stem) return { text: 'There is no image in the folder.' }
  if (turn === 1) return { text: `I will read \`${stem}.png\` with OCR.`, command: `ocr ${stem}.png --words` }

  const fields = linesOf(words).flatMap(fieldOn)
  if (turn === 2) {
    return {
      text: `The form has ${fields.length} fields. I will save them.`,
      command: `cat > ${stem}.json <<'END'\n${JSON.stringify({ fields }, null, 2)}\nEND\nwc -c ${stem}.json`,
    }
  }
  if (!new RegExp(`^\\d+ ${stem}\\.json$`, 'm').test(saved)) return { text: `I could not save the fields: ${saved}` }
  const rows = fields.map(({ name, value, confidence }) => `| ${name} | ${value || '_empty_'} | ${confidence}% |`)
  const table = ['| Field | Value | Confidence |', '| --- | --- | --- |', ...rows].join('\n')
  return { text: `I saved **${fields.length} fields** in \`${stem}.json\`.\n\n${table}` }
}

function linesOf(output: string) {
  const lines = []
  for (const row of output.split('\n').filter((row) => /^\d+\t/.test(row))) {
    const [, left, top, , height, confidence, text] = row.split('\t')
    const word = { text, left: Number(left), top: Number(top), height: Number(height), confidence: Number(confidence) }
    const line = lines.find(([first]) => word.top < first.top + first.height && first.top < word.top + word.height)
    if (line) line.push(word)
    else lines.push([word])
  }
  return lines.map((line) => line.toSorted((a, b) => a.left - b.left))
}

/** A field is a label that ends in a colon, and whatever is written to its right. */
function fieldOn(line) {
  const colon = line.findIndex(({ text }) => text.endsWith(':'))
  if (colon < 0) return []
  const texts = line.map(({ text }) => text)
  const label = texts.slice(0, colon + 1).join('_')
  const value = texts.slice(colon + 1).join(' ')
  return {
    name: label.slice(0, -1),
    value,
    confidence: Math.round(Math.min(...line.map(({ confidence }) => confidence))),
    expected_data_type: /^\d+$/.test(value) ? 'numeric' : /^\d{4}-\d\d-\d\d$/.test(value) ? 'date' : 'string',
    expected_length: null,
  }
}
