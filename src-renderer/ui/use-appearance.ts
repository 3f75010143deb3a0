import { useSyncExternalStore } from 'react'

const prefersDark = window.matchMedia('(prefers-color-scheme: dark)')

function subscribe(onChange: () => void): () => void {
  prefersDark.addEventListener('change', onChange)
  return () => prefersDark.removeEventListener('change', onChange)
}

export function useAppearance(): 'light' | 'dark' {
  return useSyncExternalStore(subscribe, () => (prefersDark.matches ? 'dark' : 'light'))
}
