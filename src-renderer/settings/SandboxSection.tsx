import { Button, Flex, RadioCards, Spinner, Text } from '@radix-ui/themes'
import { useState } from 'react'
import { useMutation, useQuery } from '@tanstack/react-query'
import { kindOf, needsDocker, unenforced } from '../../src-main/common/sandbox-kinds.ts'
import type { SandboxSettings } from '../../src-main/contract/config.ts'
import type { SandboxChoice } from '../../src-main/contract/settings.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { Details, ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { submitHandler } from '../ui/submit-handler.ts'
import { CachedImages } from './CachedImages.tsx'
import { KubernetesGroup, SshGroup } from './HostGroups.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'
import { Group, Input } from './controls.tsx'
import { configQuery, dockerQuery, setSandbox } from './store.ts'

const kinds: Record<SandboxChoice, [title: string, text: string]> = {
  auto: ['Automatic', 'Docker when it is running, otherwise built-in.'],
  docker: ['Docker only', 'A Linux container that can have tools.'],
  builtin: ['Built-in only', 'Nothing to install. No tools and no network.'],
  ssh: [kindOf('ssh').label, 'Another machine, with all that your account can do there.'],
  kubernetes: [kindOf('kubernetes').label, 'A pod in your cluster for each run.'],
  local: [kindOf('local').label, 'Bots can reach all your files and keys.'],
}

export function SandboxSection() {
  const config = useQuery(configQuery).data
  const hasDocker = useQuery(dockerQuery).data?.ready
  const choose = useMutation({ mutationFn: setSandbox })
  if (!config) return null
  const { sandbox, hosts } = config
  const gaps = unenforced(sandbox.kind, { network: 'none' })
  return (
    <>
      <Group
        title="Where bots work"
        help="For each bot that names no place of its own. In a sandbox, a bot reaches only what you give it."
      >
        <RadioCards.Root
          aria-label="Kind of sandbox"
          size="1"
          columns="3"
          gap="2"
          value={sandbox.kind}
          onValueChange={(kind) => choose.mutate({ kind: kind as SandboxChoice })}
        >
          {Object.entries(kinds).map(([kind, [title, text]]) => (
            <RadioCards.Item key={kind} value={kind}>
              <Flex direction="column" width="100%" height="100%">
                <span className={styles.title}>{title}</span>
                <span className={styles.help}>{text}</span>
              </Flex>
            </RadioCards.Item>
          ))}
        </RadioCards.Root>
        <ProblemNote problem={choose.error} />
        {gaps.length > 0 && (
          <p className={styles.caution} role="note">
            <StatusMark tone="risky" />
            <span>{gaps.join(' ')}</span>
          </p>
        )}
        <DockerCard isNeeded={needsDocker(sandbox.kind)} />
      </Group>
      <SshGroup saved={hosts.ssh} />
      <KubernetesGroup saved={hosts.kubernetes} />
      <Limits saved={sandbox} />
      {hasDocker && <CachedImages />}
    </>
  )
}

function DockerCard({ isNeeded }: { isNeeded: boolean }) {
  const { data: docker } = useQuery(dockerQuery)
  const check = useAction(() => refresh(dockerQuery))
  if (!docker) return <Spinner />
  const getDocker = () => void call('system.openLink', { url: 'https://docs.docker.com/get-docker/' })
  return (
    <div className={styles.card} role="group" aria-label="Docker">
      <div className={styles.row}>
        <StatusMark tone={docker.ready ? 'ready' : isNeeded ? 'failed' : 'off'} />
        <div className={styles.grow}>
          <Text as="div" className={styles.title}>
            {docker.ready ? `${docker.product} is running` : docker.problem.message}
          </Text>
          <p className={styles.help}>
            {docker.ready ? `Version ${docker.version} at ${docker.host}` : docker.problem.hint}
          </p>
          {!docker.ready && <Details text={docker.problem.details} />}
        </div>
        {!docker.ready && docker.problem.code === 'docker-missing' && (
          <Button size="1" variant="soft" onClick={getDocker}>
            Get Docker
          </Button>
        )}
        <QuietButton size="1" onClick={check.start}>
          {check.isPending ? 'Checking…' : 'Check again'}
        </QuietButton>
      </div>
    </div>
  )
}

const limits = [
  { key: 'memory_mb', label: 'Memory (MB)', min: 64, step: 1 },
  { key: 'cpus', label: 'Processor cores', min: 0.01, step: 0.01 },
  { key: 'processes', label: 'Processes', min: 16, step: 1 },
  { key: 'max_write_mb', label: 'Writing (MB)', min: 1, step: 1 },
] as const

function Limits({ saved }: { saved: SandboxSettings }) {
  const [typed, setTyped] = useState<Record<string, string>>({})
  const save = useAction(async () => {
    for (const { key, label, min, step } of limits) {
      const number = Number(typed[key] ?? saved[key])
      if (number >= min && (step < 1 || Number.isInteger(number))) continue
      throw new Error(`${label} must be a ${step < 1 ? '' : 'whole '}number of at least ${min}.`)
    }
    await setSandbox(Object.fromEntries(Object.entries(typed).map(([key, text]) => [key, Number(text)])))
    setTyped({})
  })
  return (
    <Group
      title="Limits"
      help="The most that one run may use in Docker. A Kubernetes pod gets the memory and the cores. The limit on writing holds in every sandbox."
    >
      <Flex asChild gap="2" align="end">
        <form onSubmit={submitHandler(save.start)}>
          {limits.map(({ key, label }) => (
            <Input
              key={key}
              label={label}
              inputMode="decimal"
              value={typed[key] ?? saved[key]}
              onChange={(text) => setTyped({ ...typed, [key]: text })}
            />
          ))}
          <Button type="submit" disabled={Object.keys(typed).length === 0}>
            Save
          </Button>
        </form>
      </Flex>
      <ProblemNote problem={save.error} />
    </Group>
  )
}
