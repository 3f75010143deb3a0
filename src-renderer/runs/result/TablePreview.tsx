import { Text } from '@radix-ui/themes'
import Papa from 'papaparse'
import { useMemo } from 'react'
import styles from './Result.module.css'

const MAX_ROWS = 200
const MAX_COLUMNS = 40

export function TablePreview({ text }: { text: string }) {
  const all = useMemo(() => Papa.parse<string[]>(text, { skipEmptyLines: true }).data, [text])
  const [header = [], ...rows] = all.slice(0, MAX_ROWS + 1).map((row) => row.slice(0, MAX_COLUMNS))
  const isCut = all.length > MAX_ROWS + 1 || all.some((row) => row.length > MAX_COLUMNS)
  return (
    <>
      <table className={styles.table}>
        <thead>
          <tr>
            {header.map((cell, column) => (
              <th key={column}>{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {isCut && (
        <Text as="p" size="1" color="gray" mt="2">
          At most {MAX_ROWS} rows and {MAX_COLUMNS} columns are shown.
        </Text>
      )}
    </>
  )
}
