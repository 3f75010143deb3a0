import { Button, Spinner } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import {
  ChevronLeft,
  ChevronRight,
  PanelLeftClose,
  PanelLeftOpen,
  SquareDashedMousePointer,
  ZoomIn,
  ZoomOut,
} from 'lucide-react'
import { useLayoutEffect, useRef, useState, type PointerEvent, type WheelEvent } from 'react'
import { useStore } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import { hasPlace } from '../../../src-main/contract/forms.ts'
import { boxOf, flatSize, type Rect } from '../../../src-main/documents/common/flat-page.ts'
import { GhostIconButton } from '../../ui/buttons.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { useView } from '../store.ts'
import type { Draft } from './drafts.ts'
import { followDrag, isLargeEnough, moved, spanned } from './drag.ts'
import editor from './Editor.module.css'
import { addField, readBox } from './edits.ts'
import { FieldBox, placed } from './FieldBox.tsx'
import { PageMarks } from './PageMarks.tsx'
import styles from './PageView.module.css'
import { pictureQuery } from './pictures.ts'
import { ScaledPicture } from './ScaledPicture.tsx'

/** 1 fits the page's width to the pane. */
const ZOOM = { least: 0.5, most: 6, step: 1.25 }
const NEW_BOX = { width: 400, height: 50 }

export function PageView({ draft }: { draft: Draft }) {
  const {
    id,
    pages,
    page: number,
    rows,
    selected,
  } = useStore(
    draft,
    useShallow(({ id, pages, page, rows, selected }) => ({ id, pages, page, rows, selected })),
  )
  const page = pages[number - 1]
  const { data: picture, error } = useQuery(pictureQuery(id, number, page))
  const { scroller, zoom, zoomTo } = useZoom()
  const sheet = useRef<HTMLDivElement>(null)
  const [drawn, setDrawn] = useState<Rect>()
  if (!page) return <div />
  const size = flatSize(page)

  function pointAt(clientX: number, clientY: number) {
    const { left = 0, top = 0, width = 1 } = sheet.current?.getBoundingClientRect() ?? {}
    return { x: ((clientX - left) * size.width) / width, y: ((clientY - top) * size.width) / width }
  }
  const add = (rect: Rect) => addField(draft, boxOf(rect, page))

  function draw(event: PointerEvent) {
    const { x, y } = pointAt(event.clientX, event.clientY)
    followDrag(event, size.width, {
      onMove: (dx, dy) => setDrawn(spanned(x, y, dx, dy, size)),
      onDrop(dx, dy) {
        const rect = spanned(x, y, dx, dy, size)
        if (isLargeEnough(rect)) void readBox(draft, add(rect).key)
      },
      onEnd: () => setDrawn(undefined),
    })
  }
  function addInView() {
    const view = scroller.current?.getBoundingClientRect()
    const middle = view ? pointAt(view.left + view.width / 2, view.top + view.height / 2) : { x: 0, y: 0 }
    add(moved({ ...middle, ...NEW_BOX }, -NEW_BOX.width / 2, -NEW_BOX.height / 2, size))
  }
  const zoomByWheel = ({ ctrlKey, deltaY }: WheelEvent) => ctrlKey && zoomTo(zoom * Math.exp(-deltaY / 400))
  const turnTo = (page: number) => draft.setState({ page })

  return (
    <section className={styles.view} aria-label="Page">
      <div className={editor.toolbar}>
        <ListToggle />
        <Button
          size="1"
          variant="ghost"
          color="gray"
          highContrast
          aria-label="Add field"
          title="Add a field. Or drag on the page to draw one"
          onClick={addInView}
        >
          <SquareDashedMousePointer /> <span className={styles.whenWide}>Add field</span>
        </Button>
        <span className={editor.spacer} />
        {pages.length > 1 && (
          <div className={styles.pager}>
            <GhostIconButton label="Previous page" disabled={number === 1} onClick={() => turnTo(number - 1)}>
              <ChevronLeft />
            </GhostIconButton>
            <select aria-label="Page number" value={number} onChange={(event) => turnTo(Number(event.target.value))}>
              {pages.map((_, index) => (
                <option key={index} value={index + 1}>{`${index + 1} of ${pages.length}`}</option>
              ))}
            </select>
            <GhostIconButton label="Next page" disabled={number === pages.length} onClick={() => turnTo(number + 1)}>
              <ChevronRight />
            </GhostIconButton>
          </div>
        )}
        <GhostIconButton label="Zoom out" onClick={() => zoomTo(zoom / ZOOM.step)}>
          <ZoomOut />
        </GhostIconButton>
        <Button
          size="1"
          variant="ghost"
          color="gray"
          title="Fit the page's width"
          className={styles.zoom}
          onClick={() => zoomTo(1)}
        >
          {zoom === 1 ? 'Fit' : `${Math.round(zoom * 100)}%`}
        </Button>
        <GhostIconButton label="Zoom in" onClick={() => zoomTo(zoom * ZOOM.step)}>
          <ZoomIn />
        </GhostIconButton>
      </div>
      <ProblemNote title="The page cannot be shown, but its fields are kept" problem={error} />
      <div
        ref={scroller}
        className={styles.scroller}
        tabIndex={0}
        role="group"
        aria-label={`Page ${number}`}
        onWheel={zoomByWheel}
      >
        <div className={styles.mat} style={{ width: `${zoom * 100}%` }}>
          <div
            ref={sheet}
            data-sheet
            className={styles.sheet}
            style={{ aspectRatio: size.width / size.height }}
            onPointerDown={draw}
          >
            {picture ? <ScaledPicture picture={picture} label="The page, upright" /> : !error && <Spinner size="3" />}
            <PageMarks draft={draft} number={number} page={page} />
            {rows.map(
              (row) =>
                row.page === number &&
                hasPlace(row) && (
                  <FieldBox key={row.key} draft={draft} row={row} page={page} isSelected={row.key === selected} />
                ),
            )}
            {drawn && <div className={styles.box} data-selected style={placed(drawn, size)} />}
          </div>
        </div>
      </div>
      <p className={styles.hint}>
        <span>Drag on the page to add a field.</span>
        <span>Arrows move the box, and with Shift resize it.</span>
      </p>
    </section>
  )
}

function ListToggle() {
  const isHidden = useView((view) => view.hidesList)
  return (
    <GhostIconButton
      label={isHidden ? 'Show the list of files' : 'Hide the list of files'}
      onClick={() => useView.setState({ hidesList: !isHidden })}
    >
      {isHidden ? <PanelLeftOpen /> : <PanelLeftClose />}
    </GhostIconButton>
  )
}

/** Zooming keeps the middle of the view where it is. */
function useZoom() {
  const scroller = useRef<HTMLDivElement>(null)
  const zoom = useView((view) => view.zoom ?? 1)
  const middle = useRef<{ x: number; y: number }>(undefined)
  function zoomTo(wanted: number) {
    if (!scroller.current) return
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller.current
    middle.current = {
      x: (scrollLeft + clientWidth / 2) / scrollWidth,
      y: (scrollTop + clientHeight / 2) / scrollHeight,
    }
    useView.setState({ zoom: Math.abs(wanted - 1) < 0.005 ? 1 : Math.max(ZOOM.least, Math.min(ZOOM.most, wanted)) })
  }
  useLayoutEffect(() => {
    if (!scroller.current || !middle.current) return
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller.current
    scroller.current.scrollTo(
      middle.current.x * scrollWidth - clientWidth / 2,
      middle.current.y * scrollHeight - clientHeight / 2,
    )
  }, [zoom])
  return { scroller, zoom, zoomTo }
}
