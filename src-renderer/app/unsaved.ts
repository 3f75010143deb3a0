const checks = new Set<() => boolean>()

/** While `hasUnsavedWork` holds, closing or reloading the window asks first. */
export function guardUnsavedWork(hasUnsavedWork: () => boolean): void {
  checks.add(hasUnsavedWork)
}

window.addEventListener('beforeunload', (event) => {
  if ([...checks].some((check) => check())) event.preventDefault()
})
