import { Button, Text } from '@radix-ui/themes'
import { Check, ChevronDown, ChevronUp, Copy } from 'lucide-react'
import { useEffect, useState, type RefObject } from 'react'
import { call } from '../ipc/client.ts'
import { GhostIconButton } from '../ui/buttons.tsx'
import { SearchField } from '../ui/SearchField.tsx'
import { Terminal, type TerminalHandle } from '../ui/Terminal.tsx'
import styles from './RunView.module.css'

const COPIED_MS = 1500

interface TerminalPanelProps {
  terminal: RefObject<TerminalHandle | null>
  isHidden: boolean
  /** So that it is not taken away from someone who is reading it. */
  onUse: () => void
}

export function TerminalPanel({ terminal, isHidden, onUse }: TerminalPanelProps) {
  const [search, setSearch] = useState({ text: '', found: true })
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), COPIED_MS)
    return () => clearTimeout(timer)
  }, [copied])

  function find(text: string, direction: Parameters<TerminalHandle['find']>[1]) {
    setSearch({ text, found: terminal.current?.find(text, direction) || text === '' })
  }
  const copy = () => void call('system.copy', { text: terminal.current?.text() ?? '' }).then(() => setCopied(true))

  return (
    <section className={styles.terminal} aria-label="Terminal" data-find-scope onFocus={onUse}>
      <div className={styles.terminalBar}>
        <SearchField
          size="1"
          type="search"
          aria-label="Find in the terminal"
          placeholder="Find"
          value={search.text}
          onChange={(event) => find(event.target.value, 'in-place')}
          onKeyDown={({ key, shiftKey }) => key === 'Enter' && find(search.text, shiftKey ? 'previous' : 'next')}
        />
        <GhostIconButton label="Previous match" onClick={() => find(search.text, 'previous')}>
          <ChevronUp />
        </GhostIconButton>
        <GhostIconButton label="Next match" onClick={() => find(search.text, 'next')}>
          <ChevronDown />
        </GhostIconButton>
        <Text size="1" color="gray" mr="auto" aria-live="polite">
          {!search.found && 'Not found'}
        </Text>
        <Button size="1" variant="ghost" color="gray" title="Copy the selection, or everything" onClick={copy}>
          {copied ? <Check /> : <Copy />} {copied ? 'Copied' : 'Copy'}
        </Button>
      </div>
      <Terminal ref={terminal} isHidden={isHidden} />
    </section>
  )
}
