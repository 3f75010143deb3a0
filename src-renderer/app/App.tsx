import { Flex, Theme } from '@radix-ui/themes'
import { useAppearance } from '../ui/use-appearance.ts'
import { useNavigation } from './navigation.ts'
import { screens } from './screens.ts'
import { Sidebar } from './Sidebar.tsx'

export function App() {
  const { View } = screens[useNavigation((state) => state.screen)]
  return (
    <Theme appearance={useAppearance()} accentColor="indigo" grayColor="slate" panelBackground="solid">
      <Flex height="100vh">
        <Sidebar />
        <Flex asChild flexGrow="1" minWidth="0">
          <main>
            <View />
          </main>
        </Flex>
      </Flex>
    </Theme>
  )
}
