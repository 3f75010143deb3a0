import { fileURLToPath } from 'node:url'

export const sampleForm = {
  image: fileURLToPath(new URL('../../resources/samples/equipment-loan.png', import.meta.url)),
  task: 'Find the fields of the form in this folder, and save their names, values and types as JSON.',
  output: 'equipment-loan.json',
  /** What is drawn on it. Only assertions read this, never the scripted model. */
  fields: [
    { name: 'Item', value: 'Cordless drill', expected_data_type: 'string' },
    { name: 'Asset_number', value: '48213', expected_data_type: 'numeric' },
    { name: 'Start_date', value: '2026-03-09', expected_data_type: 'date' },
    { name: 'Days_needed', value: '14', expected_data_type: 'numeric' },
    { name: 'Full_name', value: '' },
    { name: 'Email', value: '' },
    { name: 'Signature', value: '' },
  ],
}
