import { generateKeyPairSync } from 'node:crypto'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { ensureBaseImage, skipDocker } from './support/docker.ts'
import { contentOf, scratchFolder } from './support/scratch.ts'

const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs1', format: 'pem' })
const otherKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' })
const token = ['ghp', 'a1B2c3'.repeat(6)].join('_')
const ownKey = 'own-key-0123456789'
const secrets = ['tr0ub4dor-and-3', 'correct horse', 'old-4a7f9c1e', 'deep-91c2f7aa', 'p4ss#w0rd', 'utf-16-77ab19']
const files = {
  '.env': `\uFEFFexport API_KEY=${secrets[0]} # live\r\nDB_PASSWORD="${secrets[1]}"\r\n# OLD_KEY=${secrets[2]}\r\nMODE=production\r\nPIN=4711\r\n`,
  'a/b/c/.env.local': `SERVICE_KEY='${secrets[3]}'\nDATABASE=redis://me:${secrets[4]}@db/0`,
  'windows.env': Buffer.from(`\uFEFFKEY=${secrets[5]}\r\n`, 'utf16le'),
  '.env.example': 'API_KEY=your-key-here-123',
  id_rsa: key,
  deploy_key: otherKey,
  '.env_prod': `SIGNING_SECRET="first-part\nsecond-part"\nYAML_TOKEN: in-yaml\nDB_PASSWORD=$uperSecret\nPORT=5991\n`,
  'app.env':
    'DATA_FILE=sales2024.csv\nPYTHON=python3\nAUTHOR=Head office\nKEY_FILE=notes.md\nMAX_TOKENS=100000\n# Token: required\n',
  'notes.md': `In production the KEY is ${token}, and the other KEY is ${ownKey}.\n`,
}
const hidden = [...secrets, token, ownKey, '=4711', ...key.split('\n').filter((line) => /^[^-]{20}/.test(line))]

for (const kind of ['docker', 'builtin']) {
  describe.skipIf(kind === 'docker' && skipDocker)(`in ${kind}`, () => {
    if (kind === 'docker') beforeAll(ensureBaseImage)

    async function runWith(script, ...flags) {
      const folder = scratchFolder(files)
      const cli = await cliWith(script, { sandbox: `kind = "${kind}"`, env: { ANTHROPIC_API_KEY: ownKey } })
      const run = await cli.botyard('run', 'Look', '--bot', 'writing', '--folder', folder, ...flags)
      const logs = Object.entries(contentOf(join(cli.home, 'runs'))).filter(([path]) => !path.includes('/changes/'))
      const seen = JSON.stringify([cli.server.requests, logs, run.stdout, run.stderr]).replace(/\\u0000|\uFFFD/g, '')
      return { folder, run, seen, observations: observationsOf(cli.server) }
    }

    test('keys reach neither the model nor the log, and the run says what it withheld', async () => {
      const { seen, run, observations } = await runWith(
        commands(
          'cat .env id_rsa .env.example windows.env',
          'grep -rn KEY .',
          'tail -n 6 id_rsa; cut -d= -f2 a/*/*/.env*',
          'source .env; echo "$API_KEY"',
        ),
      )
      expect(hidden.filter((secret) => seen.includes(secret))).toEqual([])
      expect(observations[0]).toMatch(/API_KEY=\[secret\].*PIN=\[secret\].*BEGIN RSA.*your-key-here-123/s)
      expect(observations[1]).toContain('In production the KEY is [secret], and the other KEY is [secret].')
      for (const words of ['values in .env', 'a/b/c/.env.local', 'key id_rsa', 'access token', "Botyard's own"])
        expect(run.stderr).toContain(words)
    })

    test('they are known in other spellings, and ordinary values stay usable', async () => {
      const ordinary = 'sales2024.csv python3 Head office notes.md 100000 required'
      const { seen, observations } = await runWith(
        commands(
          `echo ${ordinary}`,
          'cat .env_prod',
          "tr '\\n' ' ' < .env_prod",
          'tail -n 3 deploy_key',
          'head -c 120 id_rsa',
        ),
      )
      expect(observations[0]).toBe(`${ordinary}\n`)
      const parts = [
        'first-part',
        'second-part',
        'in-yaml',
        'uperSecret',
        '=5991',
        otherKey.split('\n')[2],
        key.slice(100, 118),
      ]
      expect(parts.filter((part) => seen.includes(part))).toEqual([])
    })

    test('a named file can be allowed, and the others stay hidden', async () => {
      const { observations } = await runWith(commands('cat .env notes.md'), '--allow-secrets-in', './.env')
      expect(observations[0]).toMatch(/tr0ub4dor-and-3.*PIN=4711.*KEY is \[secret\]/s)
    })

    test('a mask is not written back, and the rest of the file can still be changed', async () => {
      const { folder, observations } = await runWith(
        replies(
          { command: 'cat .env' },
          { command: "cat > .env <<'END'\nAPI_KEY=[secret]\nEND" },
          callOf('edit_file', { path: '.env', old_text: '# live', new_text: 'COPY=[secret]' }),
          { command: 'echo PORT=80 >> .env' },
        ),
      )
      expect(observations.slice(1, 3)).toEqual(Array(2).fill(expect.stringMatching(/REASON: .*ALTERNATIVE: /s)))
      expect(contentOf(folder)['.env']).toBe(`${files['.env']}PORT=80\n`)
    })
  })
}
