import { useCallback, useEffect, useLayoutEffect, useRef, type RefObject } from 'react'

const NEAR_END_PIXELS = 32

/** Keeps the end in view as the content grows, except while the user has scrolled up to read. A new `turn` resumes. */
export function useFollowEnd(scroller: RefObject<HTMLElement | null>, height: number, turn: number) {
  const following = useRef(true)

  useEffect(() => {
    const element = scroller.current
    if (!element) return
    let last = { top: element.scrollTop, height: element.scrollHeight }
    const onScroll = () => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element
      if (height - top - clientHeight < NEAR_END_PIXELS) following.current = true
      // Content that shrinks moves the top up by as much, which is not the user's doing.
      else if (top < last.top + Math.min(0, height - last.height)) following.current = false
      last = { top, height }
    }
    const resizing = new ResizeObserver(() => following.current && element.scrollTo({ top: element.scrollHeight }))
    resizing.observe(element)
    element.addEventListener('scroll', onScroll)
    return () => {
      resizing.disconnect()
      element.removeEventListener('scroll', onScroll)
    }
  }, [scroller])

  useLayoutEffect(() => {
    following.current = true
  }, [turn])

  useLayoutEffect(() => {
    if (following.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }, [scroller, height, turn])

  return { pause: useCallback(() => void (following.current = false), []) }
}
