import { Button, Checkbox, Flex, TextField } from '@radix-ui/themes'
import { X } from 'lucide-react'
import { useId, useState } from 'react'
import { networkOf } from '../../src-main/common/bot-settings.ts'
import type { BotChanges, BotSettings } from '../../src-main/contract/bot.ts'
import { HOST_FORM, hostText, parseHost } from '../../src-main/contract/hosts.ts'
import { QuietButton } from '../ui/buttons.tsx'
import styles from './Builder.module.css'

export function HostList({ settings, edit }: { settings: BotSettings; edit: (changes: BotChanges) => void }) {
  const id = useId()
  const { allow_hosts: hosts = [], ask_for_hosts: asks = false } = settings
  const [typed, setTyped] = useState('')
  const [isWrong, setWrong] = useState(false)
  // A network that only these two implied would go off with them.
  const change = (changes: BotChanges) => edit({ ...changes, network: networkOf(settings) })
  const setHosts = (list: string[]) => change({ allow_hosts: list.length > 0 ? [...new Set(list)] : null })

  function add() {
    const words = typed.split(/[\s,;]+/).filter(Boolean)
    const added = words.flatMap((word) => parseHost(word) ?? []).map(hostText)
    setWrong(added.length < words.length)
    if (added.length < words.length || added.length === 0) return
    setHosts([...hosts, ...added])
    setTyped('')
  }

  return (
    <div className={styles.row}>
      <label htmlFor={id}>Allowed hosts</label>
      <Flex direction="column" gap="2" minWidth="0">
        <div className={styles.inline}>
          <TextField.Root
            id={id}
            className={styles.grow}
            placeholder="example.org"
            value={typed}
            aria-invalid={isWrong}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={({ key }) => key === 'Enter' && add()}
            onBlur={add}
          />
          <QuietButton onClick={add}>Add</QuietButton>
        </div>
        {isWrong && <span className={styles.fault}>{HOST_FORM.replace('give', 'Give')}.</span>}
        {hosts.length > 0 && (
          <Flex gap="1" wrap="wrap">
            {hosts.map((host) => (
              <Button
                key={host}
                size="1"
                variant="soft"
                highContrast
                aria-label={`Remove ${host}`}
                onClick={() => setHosts(hosts.filter((other) => other !== host))}
              >
                {host} <X />
              </Button>
            ))}
          </Flex>
        )}
        <label className={styles.tick}>
          <Checkbox checked={asks} onCheckedChange={(checked) => change({ ask_for_hosts: checked === true || null })} />
          Ask me about other hosts
        </label>
      </Flex>
    </div>
  )
}
