/** Keeps the start and the end of a text that arrives in pieces and may be far too long to hold. */
export class HeadAndTail {
  private headLength = 0
  private tail = ''
  private skipped = 0

  constructor(
    private readonly headLimit: number,
    private readonly tailLimit: number,
  ) {}

  /** Returns the part of `text` that belongs to the head. */
  push(text: string): string {
    const head = text.slice(0, this.headLimit - this.headLength)
    this.headLength += head.length
    const rest = this.tail + text.slice(head.length)
    this.tail = rest.slice(-this.tailLimit)
    this.skipped += rest.length - this.tail.length
    return head
  }

  /** What follows the head. */
  end(): string {
    if (this.skipped === 0) return this.tail
    return `\n[… ${this.skipped.toLocaleString('en-US')} characters left out …]\n${this.tail}`
  }
}
