import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { botOnFolder, edit, eventually } from './support/runs.ts'

/** After one edit, the server hangs until it is mended. */
async function hangingModel(hang: true | 'mid-stream', options = {}) {
  let isMended = false
  const script = ({ turn }) => (turn === 0 ? edit : isMended ? { text: 'Done.' } : { text: 'I was about to', hang })
  return { ...(await botOnFolder(script, options)), mend: () => (isMended = true) }
}

test.for(['openai', 'anthropic', 'ollama', 'openai-compatible'])(
  'a server of the kind %s that never answers is tried again, then named, and the run can be resumed',
  async (provider) => {
    const bot = await hangingModel(true, { kind: 'builtin' })
    const config = join(bot.home, 'config.toml')
    const impatient = '[llm]\nrequest_timeout_seconds = 3\nretry_attempts = 1\n'
    writeFileSync(config, readFileSync(config, 'utf8').replace('[llm]\n', impatient))
    const run = await bot.startRun('--model', `${provider}/scripted`).done

    expect(run.status).toBe(1)
    expect(run.json().error).toContain(`did not answer in time at ${bot.server.url}`)
    expect(run.stderr).toMatch(/Check that the server is up.*request_timeout_seconds/)
    expect(bot.server.requests.filter(({ turn }) => turn === 1)).toHaveLength(2)
    bot.mend()
    await bot.expectEditKept((await bot.json('runs', 'resume', run.json().runId)).runId)
  },
)

test("a reply that stalls halfway ends at the run's time limit, and the user is told where the time went", async () => {
  const bot = await hangingModel('mid-stream')
  const run = await bot.startRun('--timeout', '30').done

  expect(run.status).toBe(1)
  expect(run.json().error).toBe('Timeout of 30 seconds reached')
  expect(run.stderr).toMatch(/Warning: The time ran out after \d+ seconds of waiting for one reply\. .*server/)
  await bot.expectEditKept(run.json().runId)
})

test('Ctrl+C does not wait for a server that hangs', async () => {
  const bot = await hangingModel(true)
  const { child, done } = bot.startRun('--timeout', '3600')
  await eventually(() => expect(bot.server.requests).toHaveLength(2))
  child.kill('SIGINT')

  const run = await done
  expect(run.json()).toMatchObject({ status: false, error: 'Stopped' })
  expect(run.stderr).toContain('botyard runs resume')
  await bot.expectEditKept(run.json().runId)
})
