import { Button, Checkbox, Flex, Kbd, Text, TextField } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { useMemo, useState, type CSSProperties, type KeyboardEvent } from 'react'
import { hasPlace } from '../../../src-main/contract/forms.ts'
import { flatSize, rectOf } from '../../../src-main/documents/common/flat-page.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { placed } from '../editor/FieldBox.tsx'
import { onOneLine, withLineBreaks } from '../editor/content.ts'
import type { Draft } from '../editor/drafts.ts'
import { pictureQuery } from '../editor/pictures.ts'
import { ScaledPicture } from '../editor/ScaledPicture.tsx'
import styles from './CheckQueue.module.css'
import { doubtsIn, type Doubt } from './doubts.ts'

/** How much of the page is shown around a value, in its pixels, so that its label can be seen. */
const AROUND = { across: 220, down: 70 }

/** A value that was not found has all of the page, large enough to read and so scrolled. */
const WHOLE = { 'data-whole': true, role: 'group', 'aria-label': 'The whole page', tabIndex: 0 }

interface DoubtCardProps {
  draft: Draft
  doubt: Doubt
  title: string
  left: number
  onDone: (doubt: Doubt, wasSkipped: boolean) => void
}

export function DoubtCard({ draft, doubt, title, left, onDone }: DoubtCardProps) {
  const [value, setValue] = useState(doubt.value)
  function accept() {
    doubt.settle(value)
    // A typed value that breaks a rule is shown once more, and can then be accepted as it is.
    const breaksARule = doubtsIn(draft).some(({ key }) => key === doubt.key)
    if (!breaksARule || (value === doubt.value && doubt.fault)) onDone(doubt, false)
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return
    event.preventDefault()
    if (event.shiftKey) onDone(doubt, true)
    else accept()
  }
  const shared = {
    id: 'doubt',
    autoFocus: true,
    size: '3',
    onKeyDown,
    'data-edited': value !== doubt.value || undefined,
  } as const
  return (
    <section className={styles.card} aria-label="The value to check">
      <Flex justify="between" gap="4">
        <Text color="gray" truncate>
          {title}
        </Text>
        <Text role="status" weight="medium" wrap="nowrap">
          {left.toLocaleString('en-US')} left
        </Text>
      </Flex>
      <Place draft={draft} doubt={doubt} />
      <Text as="label" htmlFor="doubt" size="3" weight="medium">
        {doubt.title}
      </Text>
      {typeof value === 'boolean' ? (
        <Flex align="center" gap="2">
          <Checkbox {...shared} checked={value} onCheckedChange={(checked) => setValue(checked === true)} />
          {value ? 'Ticked' : 'Not ticked'}. Space changes it.
        </Flex>
      ) : (
        <TextField.Root
          {...shared}
          placeholder="Empty"
          value={onOneLine(value)}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setValue(withLineBreaks(event.target.value))}
        />
      )}
      {doubt.fault && (
        <Text role="alert" color="amber" highContrast>
          {doubt.fault}
        </Text>
      )}
      {doubt.isWriting && <Text color="gray">Accepting makes it a field. With no text, it is dismissed.</Text>}
      <Flex align="center" gap="3" wrap="wrap">
        <Button onClick={accept}>Accept</Button>
        <QuietButton onClick={() => onDone(doubt, true)}>Skip</QuietButton>
        <Text size="1" color="gray">
          Type to correct. <Kbd>Enter</Kbd> accepts, <Kbd>Shift Enter</Kbd> skips, and <Kbd>Ctrl Z</Kbd> goes back.
        </Text>
      </Flex>
    </section>
  )
}

function Place({ draft, doubt: { page: number, box } }: { draft: Draft; doubt: Doubt }) {
  const { id, pages } = draft.getState()
  const page = pages[number - 1]
  const { data: picture } = useQuery(pictureQuery(id, number, page))
  const view = useMemo(() => {
    if (!page) return undefined
    const [rect, size] = [rectOf(box, page), flatSize(page)]
    const [x, y] = [Math.max(0, rect.x - AROUND.across), Math.max(0, rect.y - AROUND.down)]
    const width = Math.min(size.width, rect.x + rect.width + AROUND.across) - x
    const height = Math.min(size.height, rect.y + rect.height + AROUND.down) - y
    const outline = placed({ ...rect, x: rect.x - x, y: rect.y - y }, { width, height })
    return { part: { x, y, width, height }, outline }
  }, [page, box])
  return (
    <div className={styles.place} {...(!hasPlace({ box }) && WHOLE)}>
      {picture && view && (
        <div style={{ '--width': view.part.width, '--height': view.part.height } as CSSProperties}>
          <ScaledPicture picture={picture} part={view.part} label="As it is on the page" />
          <span style={view.outline} />
        </div>
      )}
    </div>
  )
}
