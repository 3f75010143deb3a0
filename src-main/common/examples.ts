/** What the first screen offers. Each `sample` is a folder in `resources/samples`. */
export const EXAMPLES = [
  {
    title: 'Rename scans by date and sender',
    bot: 'organising',
    sample: 'scans',
    task: 'Rename each scan by the date of the letter and its sender, as in "2026-03-01 Sender.pdf".',
  },
  {
    title: 'Sum up contracts in a spreadsheet',
    bot: 'summarising',
    sample: 'contracts',
    task: 'Make a spreadsheet with a row for each contract: the other party, what it is for, its start and end, the yearly cost and the notice period.',
  },
  {
    title: 'Add totals to a workbook',
    bot: 'spreadsheet',
    sample: 'orders',
    task: 'Add a column with the total of each order, and the sum of all orders below it.',
  },
] as const
