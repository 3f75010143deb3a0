import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { SearchAddon } from '@xterm/addon-search'
import { Terminal as Xterm, type ITheme } from '@xterm/xterm'
import { TerminalBacklog } from './terminal-backlog.ts'
import { terminalOptions } from './terminal-themes.ts'

const SCROLLBACK = 20_000
/** More than any screen has. */
const MAX_ROWS = 500
const RESET = '\x1bc'

/** An xterm that takes no input. It can be written to before it is shown. */
export class TerminalMirror {
  readonly #backlog = new TerminalBacklog(SCROLLBACK + MAX_ROWS)
  #xterm?: Xterm
  #search?: SearchAddon
  #theme?: ITheme
  #state: 'closed' | 'idle' | 'writing' = 'closed'

  /** Opening is slow, so it is spread over tasks of its own. Returns the way to close it. */
  showIn(host: HTMLElement): () => void {
    const fit = new FitAddon()
    const resizing = new ResizeObserver(() => fit.fit())
    const stages = [
      () => this.#create(host, fit),
      () => this.#xterm?.open(host),
      () => {
        fit.fit()
        resizing.observe(host)
        this.#writeNext()
      },
    ]
    let timer = setTimeout(function next() {
      stages.shift()?.()
      if (stages.length > 0) timer = setTimeout(next)
    })
    return () => {
      clearTimeout(timer)
      resizing.disconnect()
      this.#xterm?.dispose()
      this.#xterm = this.#search = undefined
      this.#state = 'closed'
    }
  }

  setTheme(theme: ITheme): void {
    this.#theme = theme
    if (this.#xterm) this.#xterm.options.theme = theme
  }

  write(text: string): void {
    this.#backlog.add(text)
    if (this.#state === 'idle') this.#writeNext()
  }

  clear(): void {
    this.#backlog.clear()
    // Written, so that it comes after the piece that xterm already has.
    if (this.#state !== 'closed') this.write(RESET)
  }

  /** Selects the next match, going round the ends. No text clears the selection. */
  find(text: string, direction: 'next' | 'previous' | 'in-place'): boolean {
    const options = { incremental: direction === 'in-place' }
    return this.#search?.[direction === 'previous' ? 'findPrevious' : 'findNext'](text, options) ?? false
  }

  /** The selection, or else everything, with wrapped lines made whole. */
  text(): string {
    return this.#xterm ? this.#xterm.getSelection() || wholeText(this.#xterm) : ''
  }

  #create(host: HTMLElement, fit: FitAddon): void {
    const xterm = (this.#xterm = new Xterm({
      ...terminalOptions,
      drawBoldTextInBrightColors: false,
      cursorInactiveStyle: 'none',
      fontFamily: getComputedStyle(host).getPropertyValue('--code-font-family'),
      scrollback: SCROLLBACK,
      theme: this.#theme,
    }))
    // Keys keep their usual meaning: Tab moves on and Ctrl+C copies.
    xterm.attachCustomKeyEventHandler((event) => event.shiftKey && event.key.startsWith('Page'))
    xterm.loadAddon(fit)
    xterm.loadAddon((this.#search = new SearchAddon()))
  }

  #writeNext(): void {
    const xterm = this.#xterm
    const piece = this.#backlog.take()
    this.#state = piece ? 'writing' : 'idle'
    if (piece) xterm?.write(piece, () => xterm === this.#xterm && this.#writeNext())
  }
}

function wholeText(terminal: Xterm): string {
  terminal.selectAll()
  const text = terminal.getSelection().trimEnd()
  terminal.clearSelection()
  return text
}
