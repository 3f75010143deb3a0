/** Keeps the start and the end of a text that arrives in pieces and may be far too long to hold. */
export class HeadAndTail {
  private headLength = 0
  private tail = ''
  private skipped = 0

  constructor(
    private readonly headLimit: number,
    private readonly tailLimit: number,
    /** `mend` gets the tail with up to `margin` characters before it, ahead of the cut. */
    private readonly beforeCut = { margin: 0, mend: (text: string) => text },
  ) {}

  /** Returns the part of `text` that belongs to the head. */
  push(text: string): string {
    const head = text.slice(0, this.headLimit - this.headLength)
    this.headLength += head.length
    const rest = this.tail + text.slice(head.length)
    this.tail = rest.slice(-this.tailLimit - this.beforeCut.margin)
    this.skipped += rest.length - this.tail.length
    return head
  }

  /** What follows the head. */
  end(): string {
    const mended = this.beforeCut.mend(this.tail)
    const tail = mended.slice(-this.tailLimit)
    const skipped = this.skipped + mended.length - tail.length
    return skipped === 0 ? tail : `\n[… ${skipped.toLocaleString('en-US')} characters left out …]\n${tail}`
  }
}
