/** Passes on a value at once after a pause, and during a stream only the latest, every `gapMs`. */
export function throttle<Value>(gapMs: number, pass: (value: Value) => void): (value: Value) => void {
  let resting = false
  let waiting: { value: Value } | undefined
  return function offer(value) {
    waiting = resting ? { value } : undefined
    if (resting) return
    resting = true
    setTimeout(() => {
      resting = false
      if (waiting) offer(waiting.value)
    }, gapMs)
    pass(value)
  }
}
