import type { Field, FieldBox, FormResult } from '../contract/forms.ts'
import type { Reading } from '../contract/ipc/forms.ts'
import { areaOf, best, sharedArea, type Box } from '../documents/geometry.ts'

const boxOf = ({ x, y, width, height }: FieldBox): Box => ({ left: x, top: y, right: x + width, bottom: y + height })

/** From 0 to 1: how much of the smaller box lies in the other. */
function overlap(a: Field, b: Field): number {
  if (a.page !== b.page || typeof a.value !== typeof b.value) return 0
  const [first, second] = [boxOf(a.box), boxOf(b.box)]
  return sharedArea(first, second) / Math.min(areaOf(first), areaOf(second))
}

/** Puts each value that the user or a model gave into the new field at its place, since names may have changed. */
export function carryCorrections(from: Reading | undefined, result: FormResult): Omit<Reading, 'template'> {
  const given = [...(from?.result.fields ?? []), ...(from?.leftOver ?? [])].filter(({ read_by }) => read_by)
  const usersFirst = given.toSorted((a, b) => Number(b.read_by === 'user') - Number(a.read_by === 'user'))
  const placed = new Map<Field, Field>()
  const leftOver: Field[] = []
  for (const correction of usersFirst) {
    const free = result.fields.filter((field) => !placed.has(field) && overlap(field, correction) > 0.5)
    const target = best(free, (field) => -overlap(field, correction) - Number(field.name === correction.name))
    const { value, confidence, read_by } = correction
    if (target) placed.set(target, { ...target, value, confidence, read_by })
    else if (read_by === 'user') leftOver.push(correction)
  }
  return { result: { ...result, fields: result.fields.map((field) => placed.get(field) ?? field) }, leftOver }
}
