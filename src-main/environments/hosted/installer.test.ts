import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { started } from '../../../e2e/support/environments.ts'
import { scratchFolder } from '../../../e2e/support/scratch.ts'
import { LocalHost } from '../local/local-host.ts'
import { HostedEnvironment } from './hosted-environment.ts'

const open = (spec) => new HostedEnvironment(new LocalHost(), spec)

test.skipIf(process.platform !== 'linux')('runs that overlap share an install, and the last uninstalls', async () => {
  const log = join(scratchFolder(), 'log')
  const lists = { install: [`echo in >>${log}; export WHERE=here`], verify: [], uninstall: [`echo out >>${log}`] }
  const start = () => started(open, { installations: [{ tool: 'shared', ...lists }] })
  const [first, second] = await Promise.all([start(), start()])
  await first.environment.stop()
  expect(await second.outputOf(`echo $WHERE; cat ${log}`)).toBe('here\nin\n')
  await second.environment.stop()
  expect(readFileSync(log, 'utf8')).toBe('in\nout\n')
})

test.skipIf(process.platform !== 'linux')('a run whose install failed leaves a later one its tool', async () => {
  const folder = scratchFolder()
  const install = [`[[ -e ${folder}/tried ]] || { touch ${folder}/tried; false; } && touch ${folder}/tool`]
  const installations = [{ tool: 'flaky', install, verify: [], uninstall: [`rm -f ${folder}/tool`] }]
  let failed
  await expect(started((spec) => (failed = open(spec)), { installations })).rejects.toThrow('flaky')
  const second = await started(open, { installations })
  await failed.stop()
  expect(await second.outputOf(`ls ${folder}`)).toBe('tool\ntried\n')
  await second.environment.stop()
  expect(readdirSync(folder)).toEqual(['tried'])
})
