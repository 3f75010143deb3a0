import type { ITheme } from '@xterm/xterm'

export const terminalOptions = {
  convertEol: true,
  disableStdin: true,
  fontSize: 12,
  lineHeight: 1.25,
  minimumContrastRatio: 4.5,
  // Output can hold hyperlinks whose address is hidden, so they do nothing.
  linkHandler: { activate: () => undefined },
}

/** xterm cannot read CSS variables, so these repeat Radix's slate and its step 11 colours. */
export const terminalThemes: Record<'light' | 'dark', ITheme> = {
  light: {
    background: '#f9f9fb',
    foreground: '#1c2024',
    selectionBackground: '#c1d0ff',
    selectionInactiveBackground: '#c1d0ff',
    brightBlack: '#60646c',
    red: '#ce2c31',
    green: '#218358',
    yellow: '#ab6400',
    blue: '#3a5bc7',
    magenta: '#953ea3',
    cyan: '#107d98',
  },
  dark: {
    background: '#18191b',
    foreground: '#edeef0',
    selectionBackground: '#304384',
    selectionInactiveBackground: '#304384',
    brightBlack: '#b0b4ba',
    red: '#ff9592',
    green: '#3dd68c',
    yellow: '#ffca16',
    blue: '#9eb1ff',
    magenta: '#e796f3',
    cyan: '#4ccce6',
  },
}
