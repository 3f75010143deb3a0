// 32 of the 300 kills. The others are in kill-moves.fault.ts, and in kill.spec.ts, where they strike the app.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { cliWith, commands } from '../support/cli.ts'
import { answers, drawOrderForm } from '../support/drawn-form.ts'
import { treeOf } from '../support/review.ts'
import { contentOf, scratchFolder, writeFiles } from '../support/scratch.ts'
import { killIf, moments, until, untilItLands } from './support/kill.ts'
import { botOnFolder, original } from './support/runs.ts'
import { brokenFilesIn } from './support/stored-files.ts'

const LONG = { timeout: 900_000 }
const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : [])
const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '')
const countIn = (text: string, part: string) => text.split(part).length - 1

const STEPS = 5
const PHASES = ['starting', 'working', 'saving'] as const

test.for(PHASES)('6 kills of a run in Docker while it is %s', LONG, async (phase) => {
  const step = (index: number) => `echo ${index} >d/${index}; echo ${index} >/outputs/${index}; sleep 0.05`
  const bot = await botOnFolder(commands(...Array.from({ length: STEPS }, (_, index) => step(index))))
  const { home, folder, json } = bot

  async function reachPhase() {
    const earlier = namesIn(join(home, 'runs'))
    const run = bot.startRun()
    const idOf = () => namesIn(join(home, 'runs')).find((id) => !earlier.includes(id))
    const log = () => (idOf() ? textOf(join(home, 'runs', idOf(), 'events.jsonl')) : '')
    const phaseNow = () => {
      if (!log()) return -1
      if (namesIn(join(home, 'active')).length === 0) return PHASES.length
      return countIn(log(), '"reply.finished"') > STEPS ? 2 : countIn(log(), '"sandbox.ready"')
    }
    await until(() => phaseNow() >= PHASES.indexOf(phase))
    return { ...run, id: idOf(), log, isInPhase: () => PHASES[phaseNow()] === phase }
  }

  // The first builds the image, and the second is timed.
  expect(await bot.startRun().done).toMatchObject({ status: 0 })
  const timed = await reachPhase()
  const began = performance.now()
  await until(() => !timed.isInPhase())
  const duration = performance.now() - began
  await timed.done

  for (const moment of moments(phase, 6)) {
    await untilItLands(moment, async (moment) => {
      const { child, done, id, log, isInPhase } = await reachPhase()
      await setTimeout(moment * duration)
      const landed = await killIf(child.pid, isInPhase)
      await done
      if (!landed) return false
      expect(child.signalCode).toBe('SIGKILL')
      const finishedSteps = Array.from({ length: countIn(log(), '"call.finished"') }, (_, index) => index)
      const hadFinished = log().includes('"run.finished"')

      const shown = await json('runs', 'show', id)
      await bot.expectNothingLeft()
      expect(shown.status).toBe(hadFinished ? 'done' : 'interrupted')
      if (!hadFinished) expect(shown.problem.message).toBe('Botyard closed while this run was going.')
      expect(contentOf(folder)).toEqual(original)
      if (phase === 'starting') return true

      await json('runs', 'apply', id)
      for (const index of finishedSteps) {
        expect(textOf(join(folder, 'd', `${index}`))).toBe(`${index}\n`)
        expect(textOf(join(home, 'runs', id, 'outputs', `${index}`))).toBe(`${index}\n`)
      }
      for (let index = 0; index < STEPS; index++) rmSync(join(folder, 'd', `${index}`), { force: true })
      return true
    })
  }
  expect((await json('runs', 'list')).map(({ id }) => id).sort()).toEqual(namesIn(join(home, 'runs')))
})

test('10 kills of an apply or an undo leave whole files, and either can follow', LONG, async () => {
  const FILES = 100
  const change = 'for file in edit/*; do echo more >>$file; done; mv old new'
  const { home, folder, json, start, startRun, expectNothingLeft } = await botOnFolder(commands(change))
  for (let index = 0; index < FILES; index++) {
    writeFiles(folder, { [`edit/${index}`]: `${index}\n`.repeat(5000), [`old/${index}`]: `${index}\n` })
  }
  const { runId } = (await startRun().done).json()
  const after = { undo: treeOf(folder), apply: undefined }
  expect((await json('runs', 'apply', runId)).done.length).toBeGreaterThanOrEqual(3 * FILES)
  after.apply = treeOf(folder)
  const versions = Object.values(after)
  const journal = () => textOf(join(home, 'runs', runId, 'changes', 'journal.jsonl'))

  for (const [index, moment] of moments('apply', 10).entries()) {
    const [killed, opposite] = index % 4 < 2 ? ['apply', 'undo'] : ['undo', 'apply']
    const next = index % 2 === 0 ? killed : opposite
    await untilItLands(moment, async (moment) => {
      if (!isDeepStrictEqual(treeOf(folder), after[opposite])) await json('runs', opposite, runId)
      const target = countIn(journal(), '"state"') + 2 * (1 + Math.floor(moment * 3 * FILES))
      const { child, done } = start('runs', killed, runId)
      await until(() => countIn(journal(), '"state"') >= target || child.exitCode !== null)
      const landed = await killIf(child.pid, () => !versions.some((tree) => isDeepStrictEqual(tree, treeOf(folder))))
      await done
      return landed
    })

    const files = treeOf(folder).filter(({ kind, path }) => kind === 'file' && !path.includes('.botyard-'))
    const known = versions.flat()
    expect(files.filter((file) => !known.some((node) => node.path === file.path && node.bytes === file.bytes))).toEqual(
      [],
    )
    expect(files.filter(({ path }) => path.startsWith('edit/'))).toHaveLength(FILES)
    expect(await json('runs', next, runId)).toMatchObject({ skipped: [] })
    expect(treeOf(folder)).toEqual(after[next])
  }
  await expectNothingLeft()
})

test('4 kills of "forms extract" leave whole results, and running it again gives the rest', LONG, async () => {
  const FORMS = 6
  const form = await drawOrderForm(answers)
  const forms = Object.fromEntries(Array.from({ length: FORMS }, (_, index) => [`${index}.pdf`, form]))
  const [folder, out] = [scratchFolder(forms), scratchFolder()]
  const { start } = await cliWith()
  const extract = () => start('forms', 'extract', folder, '--out', out)
  const results = () => namesIn(out).filter((name) => name.endsWith('.json'))
  const expectWhole = (name: string) =>
    expect(JSON.parse(textOf(join(out, name))).fields).toContainEqual(
      expect.objectContaining({ name: 'Company_name', value: answers.Company_name }),
    )

  for (const moment of moments('forms', 4)) {
    await untilItLands(moment, async (moment) => {
      for (const name of results()) rmSync(join(out, name))
      const { child, output, done } = extract()
      await until(() => results().length > moment * (FORMS - 2))
      const landed = await killIf(child.pid, () => results().length < FORMS)
      await done
      expect(results().length).toBeGreaterThanOrEqual(countIn(output.stderr, '→'))
      results().forEach(expectWhole)
      return landed
    })
  }

  expect(await extract().done).toMatchObject({ status: 0 })
  expect(results()).toHaveLength(FORMS)
  expect(brokenFilesIn(out)).toEqual([])
  for (const name of Object.keys(forms)) expect(readFileSync(join(folder, name))).toEqual(Buffer.from(form))
})
