import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onADisplay } from './setup/display.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { handOver, root, runScript } from './setup/shell.js'

await runScript(async () => {
  installIfNeeded()
  buildIfNeeded()
  const scratch = mkdtempSync(join(tmpdir(), 'botyard-bench-'))
  const file = join(scratch, 'figures.jsonl')
  try {
    writeFileSync(file, '')
    const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'bench/vitest.config.ts']
    const [program, ...args] = onADisplay([process.execPath, ...vitest, ...process.argv.slice(2)])
    const status = await handOver(program, args, { cwd: root, env: { ...process.env, BOTYARD_BENCH_FIGURES: file } })
    const rows = readFileSync(file, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => rowOf(JSON.parse(line)))
    console.log('| Figure | Measured | Baseline | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |')
    for (const row of rows) console.log(`| ${row.join(' | ')} |`)
    return status === 0 && rows.every((row) => row.at(-1) !== 'NO') ? 0 : 1
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
})

function rowOf({ name, value, baseline, atMost, atLeast, unit = 'ms' }) {
  const shown = (number) => (number === null ? 'none' : `${Number(number.toPrecision(3))} ${unit}`.trim())
  if (atMost === undefined && atLeast === undefined) return [name, shown(value), '', '', '', '']
  const isRatio = baseline !== undefined
  const figure = isRatio ? value / baseline : value
  const asFigure = isRatio ? (ratio) => `${Number(ratio.toPrecision(3))}×` : shown
  const target = atLeast === undefined ? `≤ ${asFigure(atMost)}` : `≥ ${asFigure(atLeast)}`
  const isMet = value !== null && (atLeast === undefined ? figure <= atMost : figure >= atLeast)
  return [
    name,
    shown(value),
    isRatio ? shown(baseline) : '',
    isRatio ? asFigure(figure) : '',
    target,
    isMet ? 'yes' : 'NO',
  ]
}
