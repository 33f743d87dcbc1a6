import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';

/** Reads UTF-8, without a byte order mark. */
export function readText(file: string): string {
  return new TextDecoder().decode(readFileSync(file));
}

/** The path of `name` in `folder`, or in the closest folder above it that has one. */
export function findUp(name: string, folder: string): string | undefined {
  const path = join(folder, name);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : findUp(name, dirname(folder));
}

/** A path as messages show it: from the working folder, if it lies inside. */
export function shortPath(file: string): string {
  const path = relative(process.cwd(), file);
  return path.startsWith('..') ? resolve(file) : path || '.';
}

export function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

export function isTypeScript(file: string): boolean {
  return /\.([cm]?ts|tsx)$/.test(file);
}

export function isJson(file: string): boolean {
  return /\.json$/i.test(file);
}

export type ModuleFormat = 'commonjs' | 'module';

/** How Node runs this file: by its extension, or else by the closest package.json. */
export function formatOf(file: string): ModuleFormat {
  if (/\.m[jt]s$/.test(file)) return 'module';
  if (/\.c[jt]s$/.test(file)) return 'commonjs';
  const manifest = findUp('package.json', dirname(file));
  const { type } = manifest === undefined ? {} : (JSON.parse(readText(manifest)) as { type?: string });
  return type === 'module' ? 'module' : 'commonjs';
}
