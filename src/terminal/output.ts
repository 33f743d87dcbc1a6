import { styleText } from 'node:util';
import { describeProblem, type Problem } from '../model/problem';
import { escapeControls, escapeName } from './escapes';

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

/** The spans that `paint` has made. Any other escape sequence came from users' text. */
const painted = new Set<string>();

// oxlint-disable-next-line no-control-regex
const SPAN = /\u001B\[\d+m[^\u001B]*\u001B\[\d+m/y;

/** Colours text for a terminal that wants colour, and for nothing else. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  if (!stream.isTTY || !stream.hasColors()) return text;
  const span = styleText(style, escapeControls(text), { validateStream: false });
  painted.add(span);
  return span;
}

/** Text with nothing in it that a terminal would obey, other than our own colours. */
export function displayable(text: string): string {
  let [shown, from] = ['', 0];
  for (let at = text.indexOf('\u001B'); at >= 0; at = text.indexOf('\u001B', Math.max(at + 1, from))) {
    SPAN.lastIndex = at;
    const [span = ''] = SPAN.exec(text) ?? [];
    if (!painted.has(span)) continue;
    shown += escapeControls(text.slice(from, at)) + span;
    from = at + span.length;
  }
  return shown + escapeControls(text.slice(from));
}

type Write = (text: string, done?: () => void) => unknown;

let writeResult: Write = (text, done) => process.stdout.write(text, done);

/** From now on, whatever other code writes to stdout goes to stderr, so that stdout holds only results. */
export function reserveStdout(): void {
  const { stdout, stderr } = process;
  writeResult = stdout.write.bind(stdout);
  stdout.write = ((...values: Parameters<typeof stderr.write>) => {
    stderr.write(...values);
    // False would make a piped stream wait for a 'drain' that stdout never emits.
    return true;
  }) as typeof stdout.write;
}

/** Results go to stdout. */
export function print(text: string): void {
  writeResult(`${displayable(text)}\n`);
}

/** SQL or JSON, which a pipe or a file must get exactly as it is. */
export function printData(text: string): void {
  const shown = process.stdout.isTTY ? escapeControls(text) : text;
  writeResult(`${shown}\n`);
  if (shown !== text) say('Control characters are shown escaped. Send the output to a file to keep them.');
}

/** Messages go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${displayable(text)}\n`);
}

/** Waits until everything that was printed or said has been written. */
export async function flush(): Promise<void> {
  await new Promise<void>((done) => writeResult('', done));
  await new Promise((done) => process.stderr.write('', done));
}

export function sayProblems(level: 'error' | 'warning', problems: readonly Problem[]): void {
  const label = paint(level === 'error' ? 'red' : 'yellow', `${level}:`);
  for (const text of new Set(problems.map(describeProblem))) say(`${label} ${text}`);
}

/** "1 row", "1,200 rows". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few items, and how many more there are. */
export function abridged(items: readonly string[], separator = ', '): string {
  const shown = 5;
  const more = items.length > shown ? [`and ${(items.length - shown).toLocaleString('en')} more`] : [];
  return [...items.slice(0, shown).map(escapeName), ...more].join(separator);
}

type Report = (progress: { readonly placed: number; readonly total: number }) => void;

/** Runs `work` under a progress bar, which shows only on a terminal and leaves no trace. */
export async function withProgress<Result>(
  label: string,
  total: number,
  work: (report: Report) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return work(() => undefined);
  const { SingleBar } = require('cli-progress') as typeof import('cli-progress');
  const format = `${label} [{bar}] {value}/{total}, {duration_formatted}`;
  const bar = new SingleBar({ format, barsize: 30, clearOnComplete: true, linewrap: true });
  bar.start(total, 0);
  try {
    return await work((progress) => {
      bar.setTotal(progress.total);
      bar.update(progress.placed);
    });
  } finally {
    bar.stop();
  }
}
