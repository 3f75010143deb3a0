import { useEffect, useLayoutEffect, useRef, type RefObject } from 'react'

const NEAR_END_PIXELS = 32

/** Keeps the end in view as `content` grows, except while the user has scrolled up to read. */
export function useFollowEnd(scroller: RefObject<HTMLElement | null>, content: unknown): void {
  const following = useRef(true)

  useEffect(() => {
    const element = scroller.current
    if (!element) return
    let lastTop = element.scrollTop
    const onScroll = () => {
      if (element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PIXELS) following.current = true
      else if (element.scrollTop < lastTop) following.current = false
      lastTop = element.scrollTop
    }
    element.addEventListener('scroll', onScroll)
    return () => element.removeEventListener('scroll', onScroll)
  }, [scroller])

  useLayoutEffect(() => {
    if (following.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }, [scroller, content])
}
