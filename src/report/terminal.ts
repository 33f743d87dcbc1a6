import { styleText } from 'node:util';
import { describeProblem, type Problem } from '../model/problem';

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

/** Colours text for a terminal that wants colour, and for nothing else. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Messages go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${text}\n`);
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
  return [...items.slice(0, shown), ...more].join(separator);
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
