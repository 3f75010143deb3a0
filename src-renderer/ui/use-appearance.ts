import { create } from 'zustand'

type Appearance = 'light' | 'dark'

const prefersDark = window.matchMedia('(prefers-color-scheme: dark)')
const appearanceOf = ({ matches }: { matches: boolean }): Appearance => (matches ? 'dark' : 'light')

// The query is read only once: Chromium sends no event for a change that a read has seen first.
const useStore = create<{ appearance: Appearance }>(() => ({ appearance: appearanceOf(prefersDark) }))
prefersDark.addEventListener('change', (event) => useStore.setState({ appearance: appearanceOf(event) }))

export function useAppearance(): Appearance {
  return useStore(({ appearance }) => appearance)
}
