import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '..');

/** The first release, which the times of solving are held against. */
export const BASELINE = '79a922b';

/** Installs and builds the baseline in a new folder. Needs this repository's history, and the registry. */
export function checkOutBaseline(folder: string): string {
  mkdirSync(folder);
  const archive = execFileSync('git', ['archive', BASELINE], { cwd: ROOT, maxBuffer: 2 ** 30 });
  execFileSync('tar', ['-x'], { cwd: folder, input: archive });
  execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: folder });
  return folder;
}

/** Copies the built package and its example to a new folder, where the example may be edited. */
export function copyCheckout(folder: string): string {
  for (const name of ['package.json', 'tsconfig.json', 'ormconfig.ts', 'dist', 'seeds'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}
