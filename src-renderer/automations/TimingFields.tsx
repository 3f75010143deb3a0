import { Button, Flex, Text, TextField } from '@radix-ui/themes'
import { useId } from 'react'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { WEEKDAYS } from '../../src-main/common/timing-words.ts'
import { call, problemOf } from '../ipc/client.ts'
import { Field } from '../ui/Field.tsx'
import { Picker } from '../ui/Picker.tsx'
import styles from './Automations.module.css'
import { formatSlot, REPEATS, timingOf, type TimingForm } from './timing-form.ts'

const ZONES = Intl.supportedValuesOf('timeZone')
const UNIT_NAMES = { minute: 'minutes', hour: 'hours', day: 'days' }

type TextKey = 'at' | 'time' | 'dayOfMonth' | 'count' | 'expression' | 'timeZone' | 'end'

export function TimingFields({ form, onChange }: { form: TimingForm; onChange: (form: TimingForm) => void }) {
  const { repeat, weekdays, unit } = form
  const zones = useId()
  const edit = (change: Partial<TimingForm>) => onChange({ ...form, ...change })
  const input = (key: TextKey, label: string, more: TextField.RootProps = {}) => (
    <TextField.Root
      aria-label={label}
      value={form[key]}
      onChange={({ target }) => edit({ [key]: target.value })}
      {...more}
    />
  )
  const short = { type: 'number', min: 1, className: styles.number } as const
  const toggle = (day: number) =>
    edit({ weekdays: weekdays.includes(day) ? weekdays.filter((other) => other !== day) : [...weekdays, day] })

  return (
    <>
      <Field label="When" help={<NextTimes form={form} />}>
        <Flex align="center" gap="2" wrap="wrap">
          <Picker aria-label="Repeat" value={repeat} options={REPEATS} onChange={(repeat) => edit({ repeat })} />
          {repeat === 'once' && input('at', 'Day and time', { type: 'datetime-local' })}
          {repeat === 'cron' && input('expression', 'Cron expression')}
          {repeat === 'monthly' && <>on day {input('dayOfMonth', 'Day of the month', { ...short, max: 31 })}</>}
          {['daily', 'weekly', 'monthly'].includes(repeat) && <>at {input('time', 'Time', { type: 'time' })}</>}
          {repeat === 'interval' && (
            <>
              of {input('count', 'Interval', short)}
              <Picker
                aria-label="Unit"
                value={unit}
                options={unit === 'second' ? { second: 'seconds', ...UNIT_NAMES } : UNIT_NAMES}
                onChange={(unit) => edit({ unit })}
              />
            </>
          )}
        </Flex>
        {repeat === 'weekly' && (
          <Flex gap="1" role="group" aria-label="Days">
            {[1, 2, 3, 4, 5, 6, 0].map((day) => (
              <Button
                key={day}
                size="1"
                type="button"
                {...(!weekdays.includes(day) && { variant: 'surface', color: 'gray', highContrast: true })}
                aria-label={WEEKDAYS[day]}
                aria-pressed={weekdays.includes(day)}
                onClick={() => toggle(day)}
              >
                {WEEKDAYS[day]?.slice(0, 3)}
              </Button>
            ))}
          </Flex>
        )}
      </Field>
      <Field label="Time zone">
        <Flex align="center" gap="2" wrap="wrap">
          {input('timeZone', 'Time zone', { list: zones })}
          {repeat !== 'once' && (
            <Flex align="center" gap="2" ml="auto">
              Ends, if ever {input('end', 'Ends, if ever', { type: 'datetime-local' })}
            </Flex>
          )}
        </Flex>
        <datalist id={zones}>
          {ZONES.map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </Field>
    </>
  )
}

/** A mistake is an answer too, so that it stays on show until the next one has come. */
async function previewOf(form: TimingForm): Promise<{ text: string; isMistake?: boolean }> {
  const timing = timingOf(form)
  if (typeof timing === 'string') return { text: timing, isMistake: true }
  try {
    const times = await call('automations.preview', timing)
    const unbroken = times.map((at) => formatSlot(at, form.timeZone).replace(/\s/g, '\u00a0'))
    return { text: `Next: ${unbroken.join(' · ')}` }
  } catch (error) {
    const { message, hint = '' } = problemOf(error)
    return { text: `${message} ${hint}`, isMistake: true }
  }
}

function NextTimes({ form }: { form: TimingForm }) {
  const { data: preview } = useQuery({
    queryKey: ['automations.preview', form],
    queryFn: () => previewOf(form),
    placeholderData: keepPreviousData,
  })
  return (
    <Text as="p" role="status" className={styles.preview} color={preview?.isMistake ? 'red' : undefined}>
      {preview?.text}
    </Text>
  )
}
