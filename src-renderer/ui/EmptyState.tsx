import { Avatar, Flex, Heading, Text } from '@radix-ui/themes'
import type { ReactElement, ReactNode } from 'react'

interface EmptyStateProps {
  icon: ReactElement
  title: string
  /** What to do next. */
  advice: string
  action?: ReactNode
}

export function EmptyState({ icon, title, advice, action }: EmptyStateProps) {
  return (
    <Flex direction="column" align="center" gap="2" m="auto" p="5" maxWidth="380px">
      <Avatar fallback={icon} color="gray" mb="2" aria-hidden />
      <Heading as="h2" size="3">
        {title}
      </Heading>
      <Text as="p" color="gray" align="center" mb="2">
        {advice}
      </Text>
      {action}
    </Flex>
  )
}
