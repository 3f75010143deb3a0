// The folder and the command lines on which the built-in shell is compared with Docker's.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'

export const files = {
  words: 'pear\nApple\nfig\npear\npear\n\nbanana split\n  indented\napple\nFig tree\n',
  numbers: '10\n9\n-3\n2.50\n007\n1e3\n0\n9\n+4\n 12\n1,200\n',
  sizes: '2K\n1G\n900\n1.5M\nv1.10\nv1.9\n',
  'people.csv':
    'name,town,paid,on\r\nRenée,Zürich,12.50,2025-02-28\r\nbo,Oslo,-3,2024-12-01\r\n"Li, Wu",,1000,2025-02-28\r\n',
  'tabs.tsv': 'a\t1\tx\nb\t\ty\nc\t10\t\n\td\n',
  'server.log':
    '2025-03-01 09:00:01 INFO start user=ann 12ms\n2025-03-01 09:00:07 WARN slow (db) 10.0.0.7 950ms\n' +
    '2025-03-02 10:15:00 ERROR a+b|c $5 user=bo_2\n2025-03-02 10:15:01 INFO retry\n2025-03-02 10:15:02 INFO retry\n' +
    '2025-03-03 23:59:59 ERROR disk /var/x.tmp 192.168.1.20\n',
  'my prose.txt': 'Ça va, Jürgen? Straße 😀\n\n\nÉTÉ été\tcafé  \nno end',
  latin: Buffer.from('caf\xe9 100\nplain 20\n', 'latin1'),
  'bom.csv': '\ufeffid;sum\n1;2,50\n',
  binary: Buffer.from([0x61, 0, 0xff, 0x0a, 0x70, 0x65, 0x61, 0x72, 0x0a, 0xc3]),
  empty: '',
  left: 'a 1\nb 2\nb 3\nd 4\n',
  right: 'b x\nc y\nd 4\n',
  'data.json': '{"items":[{"id":2,"name":"é","tags":["a",""]},{"id":1,"name":" b","tags":[]}],"none":null}\n',
  '.secret': 'pear\n',
  'docs/a note.md': 'pear TODO\n',
  'docs/deep/B.TXT': 'Pear\ntodo\n',
  'docs/.cache/c.md': 'pear\n',
}

/**
 * In the `.txt` files here, each line is a command, with `⏎` for a line break. `«a¦b»` is one of its choices, and
 * `«@name»` one of those that a line `@name a¦b` lists. A line with choices is drawn `rounds` times.
 */
export function linesIn(name: string, rounds: number, seed: number): string[] {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647
  const all = readFileSync(join(import.meta.dirname, name), 'utf8').split('\n')
  const lists = new Map(all.filter((line) => line.startsWith('@')).map((line) => line.split(/ (.*)/, 2)))
  function drawn(line: string): string {
    const next = line.replace(/«([^«»]*)»/g, (_, list) => {
      const choices = (lists.get(list) ?? list).split('¦')
      return choices[Math.floor(random() * choices.length)]
    })
    return next === line ? line.replaceAll('⏎', '\n') : drawn(next)
  }
  const lines = all.filter((line) => /^[^@#]/.test(line))
  return [...new Set(lines.flatMap((line) => Array.from({ length: rounds }, () => drawn(line))))]
}
