import { randomBytes } from 'node:crypto'

/**
 * Keeps a script alive until all that it printed has arrived. A container runtime drops the output that is still on its
 * way shortly after a process exits, and reports success all the same.
 */
export function withReceipt(script: string) {
  const mark = Buffer.from(randomBytes(16).toString('hex'))
  return {
    script: `{ ${script}\n} || exit; printf %s ${mark.toString()}; read -r _; exit 0`,
    /** The script's own output. `acknowledge` must end its input. */
    async *output(printed: AsyncIterable<Buffer>, acknowledge: () => void): AsyncGenerator<Buffer> {
      let held: Buffer = Buffer.alloc(0)
      for await (const piece of printed) {
        const all = Buffer.concat([held, piece])
        held = all.subarray(-mark.length)
        if (all.length > mark.length) yield all.subarray(0, -mark.length)
        if (held.equals(mark)) acknowledge()
      }
    },
  }
}
