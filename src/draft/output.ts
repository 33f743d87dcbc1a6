import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { shortPath, slashed } from '../project/files';
import { createFile } from '../project/init/write';
import { stemOf, unusedName } from './names';

export interface Outputs {
  readonly scenarios: string;
  readonly tests: string;
}

/** Two paths that no file has, for the drafts of `source`. */
export function outputsFor(source: string, folder: string, testAt: (name: string) => string): Outputs {
  const pathsOf = (name: string): Outputs => ({
    scenarios: join(folder, `${name}.scenario.ts`),
    tests: resolve(testAt(name)),
  });
  const isTaken = (name: string): boolean =>
    Object.values(pathsOf(name)).some((file: string) => existsSync(file));
  return pathsOf(unusedName(stemOf(source), { has: isTaken }, '-'));
}

interface Prettier {
  format(text: string, options: object): Promise<string>;
  resolveConfig(file: string): Promise<object | null>;
}

/** In the project's own style, if it has Prettier. */
async function formatted(file: string, text: string): Promise<string> {
  let prettier: Prettier;
  try {
    prettier = createRequire(file)('prettier') as Prettier;
  } catch {
    return text;
  }
  return prettier.format(text, {
    ...((await prettier.resolveConfig(file)) ?? { singleQuote: true, printWidth: 110 }),
    filepath: file,
  });
}

export async function writeDraft(file: string, source: string, text: string): Promise<void> {
  const name = JSON.stringify(slashed(shortPath(source))).slice(1, -1);
  const header = `// Drafted from ${name}. It records what the code does today, right or wrong, and needs a review.\n`;
  createFile(file, await formatted(file, header + text));
}
