import { Button, Checkbox, Flex, Text } from '@radix-ui/themes'
import { useMutation } from '@tanstack/react-query'
import { ChevronDown } from 'lucide-react'
import { useState } from 'react'
import type { ShownMcpServer } from '../../src-main/contract/ipc/mcp.ts'
import { call } from '../ipc/client.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import settings from '../settings/Settings.module.css'
import { StatusMark } from '../settings/StatusMark.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './Mcp.module.css'
import { withServerRefresh } from './queries.ts'
import { ServerForm } from './ServerForm.tsx'

const STATES = {
  off: { tone: 'off', text: 'Off' },
  idle: { tone: 'off', text: 'Starts when needed' },
  starting: { tone: 'checking', text: 'Starting…' },
  ready: { tone: 'ready', text: 'Connected' },
  failed: { tone: 'failed', text: 'Failed' },
} as const

interface ServerRowProps {
  server: ShownMcpServer
  isOpen: boolean
  onToggle: () => void
}

export function ServerRow({ server, isOpen, onToggle }: ServerRowProps) {
  const { state, problem, stderr, tools, asks, ...draft } = server
  const { name, transport, url, command, args } = draft
  const [isEditing, setEditing] = useState(false)
  const target = transport === 'http' ? url : [command, ...args].join(' ')

  // Unlike useAction, this lets a quick second tick through.
  const { mutate: change, error } = useMutation({ mutationFn: withServerRefresh<void> })
  const test = () => change(() => call('mcp.test', { name }))

  function finishEditing(saved?: string) {
    setEditing(false)
    if (saved && state !== 'off') test()
  }

  return (
    <li aria-label={name}>
      <button type="button" className={settings.toggle} aria-expanded={isOpen} onClick={onToggle}>
        <StatusMark tone={STATES[state].tone} />
        <div className={settings.grow}>
          <div className={settings.title}>{name}</div>
          <div className={`${settings.help} ${styles.oneLine}`} title={target}>
            {target}
          </div>
        </div>
        <Text size="1" color="gray">
          {STATES[state].text}
          {tools && ` · ${tools.filter(({ enabled }) => enabled).length} of ${tools.length} tools on`}
        </Text>
        <ChevronDown />
      </button>
      {isOpen && isEditing && <ServerForm initial={draft} isNew={false} onDone={finishEditing} />}
      {isOpen && !isEditing && (
        <div className={settings.form}>
          <Flex gap="2" wrap="wrap">
            <Button disabled={state === 'off'} loading={state === 'starting'} onClick={test}>
              Test
            </Button>
            <QuietButton onClick={() => setEditing(true)}>Edit</QuietButton>
            <QuietButton onClick={() => change(() => call('mcp.setEnabled', { name, enabled: state === 'off' }))}>
              {state === 'off' ? 'Switch on' : 'Switch off'}
            </QuietButton>
            <RemoveButton
              question={`Remove ${name}?`}
              consequence="Bots lose its tools, and the values that were saved for it are deleted."
              onConfirm={() => change(() => call('mcp.remove', { name }))}
            />
          </Flex>
          <ProblemNote problem={error} />
          <ProblemNote title={state === 'failed' ? undefined : 'It was restarted'} problem={problem} />
          {stderr.trim() && (
            <details open={problem !== undefined}>
              <summary className={settings.help}>Its standard error</summary>
              <pre className={styles.stderr} tabIndex={0}>
                {stderr.trim()}
              </pre>
            </details>
          )}
          <label className={styles.tick}>
            <Checkbox
              checked={asks !== 'no'}
              disabled={asks === 'elsewhere'}
              onCheckedChange={(checked) => change(() => call('mcp.setAsks', { name, asks: checked === true }))}
            />
            Ask before its tools run
            <p className={settings.help}>
              {asks === 'elsewhere'
                ? 'A wider rule, under Rules, asks for this.'
                : 'With no answer, the call is denied.'}
            </p>
          </label>
          {tools && tools.length > 0 && (
            <div role="group" aria-label={`Tools of ${name}`} className={`${settings.card} ${styles.tools}`}>
              {tools.map(({ name: tool, fullName, description, enabled }) => (
                <label key={tool} className={styles.tick} title={`${fullName}\n${description}`}>
                  <Checkbox
                    checked={enabled}
                    onCheckedChange={() => change(() => call('mcp.setTool', { name, tool, enabled: !enabled }))}
                  />
                  <span className={settings.title}>{tool}</span>
                  <p className={`${settings.help} ${styles.oneLine}`}>{description}</p>
                </label>
              ))}
            </div>
          )}
          {state === 'idle' && <p className={settings.help}>Test it to see its tools, and to tick them on or off.</p>}
        </div>
      )}
    </li>
  )
}
