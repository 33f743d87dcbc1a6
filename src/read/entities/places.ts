import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { entry } from '../../model/memo';
import type { Place } from '../../model/problem';
import { attempt } from './findings';

/** Where a class, or a property or some text inside it, was written. `path` is all that is certain. */
export type Locator = (target: unknown, path: string, what?: { property?: string; text?: string }) => Place;

interface Source {
  readonly file: string;
  readonly lines: readonly string[];
  readonly start: number;
}

function exportersByName(): Map<string, string[]> {
  const exporters = new Map<string, string[]>();
  for (const [file, module] of Object.entries(require.cache)) {
    if (file.includes('node_modules') || !/\.[cm]?[jt]s$/.test(file)) continue;
    const exported = Object(module?.exports) as { default?: { name?: string } };
    for (const key of Object.keys(exported)) {
      const name = key === 'default' ? attempt(() => exported.default?.name) : key;
      if (name !== undefined) entry(exporters, name, () => []).push(file);
    }
  }
  return exporters;
}

function findSource(target: Function, files: readonly string[]): Source | null {
  for (const file of files) {
    const exported = require.cache[file]?.exports as Record<string, unknown>;
    if (exported[target.name] !== target && exported.default !== target) continue;
    const lines = attempt(() => readFileSync(file, 'utf8'))?.split('\n') ?? [];
    const start = lines.findIndex((line) => /\bclass\s+([\w$]+)/.exec(line)?.[1] === target.name);
    if (start >= 0) return { file: relative(process.cwd(), file).replaceAll(sep, '/'), lines, start };
  }
  return null;
}

/** TypeORM's decorators record no places, so this looks for exported classes in the loaded CommonJS modules. */
export function createLocator(): Locator {
  const exporters = exportersByName();
  const sources = new Map<Function, Source | null>();
  return (target, path, { property, text } = {}) => {
    if (typeof target !== 'function') return { path };
    const source = entry(sources, target, () => findSource(target, exporters.get(target.name) ?? []));
    if (!source) return { path };
    const { file, lines, start } = source;
    const declares = (line: string): boolean =>
      /(?:^|\) )[\w ]*?([\w$]+)[!?]?\s*[:=;]/.exec(line.trim())?.[1] === property;
    const at = lines.findIndex((line, index) =>
      text ? line.includes(text) : property !== undefined && index > start && declares(line),
    );
    return { file, line: (at < 0 ? start : at) + 1, path };
  };
}
