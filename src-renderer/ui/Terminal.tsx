import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { SearchAddon } from '@xterm/addon-search'
import { Terminal as Xterm } from '@xterm/xterm'
import { useEffect, useImperativeHandle, useRef, type Ref } from 'react'
import { terminalThemes } from './terminal-themes.ts'
import styles from './Terminal.module.css'
import { useAppearance } from './use-appearance.ts'

export interface TerminalHandle {
  write(text: string): void
  clear(): void
  /** Selects the next match, going round the ends. No text clears the selection. */
  find(text: string, direction: 'next' | 'previous' | 'in-place'): boolean
  /** The selection, or else everything, with wrapped lines made whole. */
  text(): string
}

/** xterm yields to the page only between writes. */
const PIECE_LENGTH = 16_384
const RESET = '\x1bc'

/** A mirror that takes no input. Text is written through `ref`, so bulk output never passes through React. */
export function Terminal({ ref }: { ref: Ref<TerminalHandle> }) {
  const host = useRef<HTMLDivElement>(null)
  const xterm = useRef<Xterm>(null)
  const search = useRef<SearchAddon>(null)
  const appearance = useAppearance()

  useImperativeHandle(
    ref,
    () => ({
      write(text) {
        for (let at = 0; at < text.length; at += PIECE_LENGTH) xterm.current?.write(text.slice(at, at + PIECE_LENGTH))
      },
      // Written, so that it comes after what is still queued.
      clear: () => xterm.current?.write(RESET),
      find(text, direction) {
        const options = { incremental: direction === 'in-place' }
        return search.current?.[direction === 'previous' ? 'findPrevious' : 'findNext'](text, options) ?? false
      },
      text: () => (xterm.current ? xterm.current.getSelection() || wholeText(xterm.current) : ''),
    }),
    [],
  )

  useEffect(() => {
    if (!host.current) return
    const terminal = new Xterm({
      convertEol: true,
      disableStdin: true,
      drawBoldTextInBrightColors: false,
      cursorInactiveStyle: 'none',
      fontFamily: getComputedStyle(host.current).getPropertyValue('--code-font-family'),
      fontSize: 12,
      lineHeight: 1.25,
      minimumContrastRatio: 4.5,
      scrollback: 20_000,
      // Output can hold hyperlinks whose address is hidden, so they do nothing.
      linkHandler: { activate: () => undefined },
    })
    // Keys keep their usual meaning: Tab moves on and Ctrl+C copies.
    terminal.attachCustomKeyEventHandler((event) => event.shiftKey && event.key.startsWith('Page'))
    const fit = new FitAddon()
    terminal.loadAddon(fit)
    search.current = new SearchAddon()
    terminal.loadAddon(search.current)
    terminal.open(host.current)
    fit.fit()
    const resizing = new ResizeObserver(() => fit.fit())
    resizing.observe(host.current)
    xterm.current = terminal
    return () => {
      resizing.disconnect()
      terminal.dispose()
    }
  }, [])

  useEffect(() => {
    if (xterm.current) xterm.current.options.theme = terminalThemes[appearance]
  }, [appearance])

  return <div ref={host} className={styles.terminal} />
}

function wholeText(terminal: Xterm): string {
  terminal.selectAll()
  const text = terminal.getSelection().trimEnd()
  terminal.clearSelection()
  return text
}
