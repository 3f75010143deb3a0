import { Flex, Theme } from '@radix-ui/themes'
import { FirstRunPanel } from '../first-run/FirstRunPanel.tsx'
import { StatusLine } from '../settings/StatusLine.tsx'
import { useAppearance } from '../ui/use-appearance.ts'
import './menu.ts'
import { useNavigation } from './navigation.ts'
import { screens } from './screens.ts'
import { Sidebar } from './Sidebar.tsx'

export function App() {
  const { View } = screens[useNavigation((state) => state.screen)]
  return (
    <Theme appearance={useAppearance()} accentColor="indigo" grayColor="slate" panelBackground="solid">
      <Flex direction="column" height="100vh">
        <Flex flexGrow="1" minHeight="0">
          <Sidebar />
          <Flex asChild direction="column" flexGrow="1" minWidth="0">
            <main>
              <FirstRunPanel />
              <Flex flexGrow="1" minHeight="0">
                <View />
              </Flex>
            </main>
          </Flex>
        </Flex>
        <StatusLine />
      </Flex>
    </Theme>
  )
}
