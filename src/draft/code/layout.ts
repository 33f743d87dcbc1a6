/** Each line after a line break, and so many spaces. */
export function indented(lines: readonly string[], spaces: number): string {
  return lines
    .map((line) => `\n${line}`)
    .join('')
    .replaceAll('\n', `\n${' '.repeat(spaces)}`);
}

/** In characters. A longer list gets a line for each item, for projects that have no Prettier. */
const LONG_LIST = 70;

export function listCode(items: readonly string[], margin = ''): string {
  const line = items.join(', ');
  return line.length > LONG_LIST
    ? `${indented(
        items.map((item) => `${item},`),
        2,
      )}\n`
    : margin + line + margin;
}
