/** xterm yields to the page only between writes, and each line that scrolls costs it two timers. */
const PIECE_LENGTH = 1024

/* eslint-disable no-control-regex -- They match escape sequences. */
const NOT_A_STYLE = /\x1b(?!\[[\d;:]*m)/
const STYLES = /\x1b\[[\d;:]*m/g
/* eslint-enable no-control-regex */

interface Piece {
  text: string
  /** None where it may move the cursor or change a mode, which must not be skipped. */
  lines: number
}

/** Text that waits for a terminal. Lines that would scroll out of it before it caught up are skipped. */
export class TerminalBacklog {
  #pieces: Piece[] = []
  #lines = 0

  constructor(private readonly keptLines: number) {}

  add(more: string): void {
    for (let at = 0; at < more.length;) {
      const most = more.slice(at, at + PIECE_LENGTH)
      const text = most.slice(0, most.lastIndexOf('\n') + 1) || most
      const lines = NOT_A_STYLE.test(text) ? 0 : countLines(text)
      this.#pieces.push({ text, lines })
      this.#lines += lines
      at += text.length
    }
  }

  clear(): void {
    this.#pieces = []
    this.#lines = 0
  }

  /** The next piece to write, after the last style of any that were skipped. */
  take(): string | undefined {
    let style = ''
    for (let piece; (piece = this.#pieces.shift());) {
      this.#lines -= piece.lines
      if (piece.lines === 0 || this.#lines < this.keptLines) return style + piece.text
      style = piece.text.match(STYLES)?.at(-1) ?? style
    }
    return undefined
  }
}

function countLines(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++
  return count
}
