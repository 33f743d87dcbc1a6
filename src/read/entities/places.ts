import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { entry, memo } from '../../model/memo';
import type { Place } from '../../model/problem';
import { attempt } from './findings';

interface Source {
  readonly file: string;
  /** From the end of the class before it to the start of the class after it. */
  readonly lines: readonly string[];
  /** How many lines of the file come before `lines`. */
  readonly skipped: number;
  /** Where in `lines` the class starts. */
  readonly start: number;
}

const PROPERTY = /(?:^|\) )[\w ]*?([\w$]+)[!?]?\s*[:=;]/;

/** The classes written in a file, by name. */
function classesInFile(filename: string): ReadonlyMap<string, Source> {
  const file = relative(process.cwd(), filename).replaceAll(sep, '/');
  const lines = attempt(() => readFileSync(filename, 'utf8'))?.split('\n') ?? [];
  const starts = lines.flatMap((line, at) => {
    const name = /^(?![\s/]*[*/]).*?\bclass\s+([\w$]+)/.exec(line)?.[1];
    return name === undefined ? [] : { name, at };
  });
  return new Map(
    starts.map(({ name, at }, index) => {
      const skipped = starts[index - 1]?.at ?? 0;
      return [
        name,
        { file, lines: lines.slice(skipped, starts[index + 1]?.at), skipped, start: at - skipped },
      ];
    }),
  );
}

const classesIn = memo((module: NodeJS.Module) => classesInFile(module.filename));

const exporters = new Map<unknown, NodeJS.Module[]>();
const indexed = new WeakSet<NodeJS.Module>();

function indexNewModules(): void {
  for (const [file, module] of Object.entries(require.cache)) {
    if (!module?.loaded || indexed.has(module)) continue;
    indexed.add(module);
    // A module that a loader made up may have no filename.
    if (module.filename !== file || file.includes('node_modules')) continue;
    for (const exported of attempt(() => Object.values(module.exports as object)) ?? []) {
      if (typeof exported === 'function') entry(exporters, exported, () => []).push(module);
    }
  }
}

let asksEngine = false;

/** From now on, also finds classes in ES modules and those that are not exported. It is too slow for every run. */
export function locateEveryClass(): void {
  asksEngine = true;
}

function sourceByEngine(target: Function): Source | undefined {
  const file = attempt(() =>
    (require('./defining-file') as typeof import('./defining-file')).definingFile(target),
  );
  return file === undefined ? undefined : classesInFile(file).get(target.name);
}

const sourceOf = memo((target: Function): Source | null => {
  if (!exporters.has(target)) indexNewModules();
  const sources = exporters.get(target)?.map((module) => classesIn(module).get(target.name));
  const exported = sources?.find((source) => source !== undefined);
  return exported ?? (asksEngine ? sourceByEngine(target) : undefined) ?? null;
});

/**
 * Where a class, one of its properties or some text in its decorators was written. TypeORM records no places, so
 * this looks among the exports of the loaded CommonJS modules. Failing that, the place is `path` alone.
 */
export function locate(
  target: unknown,
  path: string,
  { property, text }: { property?: string; text?: string } = {},
): Place {
  const source = typeof target === 'function' ? sourceOf(target) : null;
  if (!source) return { path };
  const { file, lines, skipped, start } = source;
  const at = lines.findIndex((line, index) =>
    text === undefined
      ? property !== undefined && index > start && PROPERTY.exec(line.trim())?.[1] === property
      : line.includes(text),
  );
  return { file, line: skipped + (at < 0 ? start : at) + 1, path };
}

/** Where a class starts, even in an ES module. It may have to ask the engine, which is slow the first time. */
export const classPlace = memo((target: Function): Place => {
  const source = sourceOf(target) ?? sourceByEngine(target);
  return source ? { file: source.file, line: source.skipped + source.start + 1 } : {};
});
