import { useEffect, useState, type ComponentType } from 'react'

/** Loads a component when it is first shown. `lazy` would too, but React then holds it back for 300 ms. */
export function lazyComponent<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let loaded: { View: ComponentType<Props> } | undefined
  const preload = () => load().then((View) => (loaded ??= { View }))
  function LazyComponent(props: Props) {
    const [shown, show] = useState(loaded)
    useEffect(() => {
      if (!shown) void preload().then(show)
    }, [shown])
    return shown && <shown.View {...props} />
  }
  return Object.assign(LazyComponent, { preload })
}
