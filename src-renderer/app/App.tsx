import { Flex, Theme } from '@radix-ui/themes'
import { Suspense, useDeferredValue } from 'react'
import { FirstRunPanel } from '../first-run/FirstRunPanel.tsx'
import { StatusLine } from '../settings/StatusLine.tsx'
import { useAppearance } from '../ui/use-appearance.ts'
import './menu.ts'
import { useNavigation } from './navigation.ts'
import { screens } from './screens.ts'
import { Sidebar } from './Sidebar.tsx'

export function App() {
  // The last screen stays until the next has loaded. React would hold an empty fallback for 300 ms.
  const { View } = screens[useDeferredValue(useNavigation((state) => state.screen))]
  return (
    <Theme appearance={useAppearance()} accentColor="indigo" grayColor="slate" panelBackground="solid">
      <Flex direction="column" height="100vh">
        <Flex flexGrow="1" minHeight="0">
          <Sidebar />
          <Flex asChild direction="column" flexGrow="1" minWidth="0">
            <main>
              <FirstRunPanel />
              <Flex flexGrow="1" minHeight="0">
                <Suspense>
                  <View />
                </Suspense>
              </Flex>
            </main>
          </Flex>
        </Flex>
        <StatusLine />
      </Flex>
    </Theme>
  )
}
