import { Link } from '@radix-ui/themes'
import { memo, type MouseEvent } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { call } from '../ipc/client.ts'
import styles from './Markdown.module.css'

const components: Components = {
  // Fetching an image would tell its server whatever the model put in the address.
  img: ({ alt }) => <em>[image{alt && `: ${alt}`}]</em>,
  // A wide table scrolls, which the keyboard must be able to do.
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  a({ href = '', children }) {
    if (!/^https?:\/\//i.test(href)) return children
    function openOutside(event: MouseEvent) {
      event.preventDefault()
      void call('system.openLink', { url: href })
    }
    return (
      <Link href={href} title={href} underline="always" onClick={openOutside}>
        {children}
      </Link>
    )
  },
}

/** For text that a model wrote. HTML in it is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className={styles.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  )
})
