import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { DataSource } from 'typeorm';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../model/problem';

/** For each data source that we opened: how its file was when it was last read or saved. */
const stamps = new WeakMap<DataSource, string>();

function fileOf({ options }: DataSource): string | undefined {
  return options.type === 'sqljs' ? options.location : undefined;
}

function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : 'missing';
}

/** Call just before sql.js reads its file. Gives a function for when the data source is no longer ours. */
export function watchFile(dataSource: DataSource): () => void {
  const file = fileOf(dataSource);
  if (file) stamps.set(dataSource, stampOf(file));
  return () => void stamps.delete(dataSource);
}

/** Call after a commit: sql.js holds its database in memory. Other drivers need nothing. */
export async function saveDatabase(dataSource: DataSource): Promise<void> {
  const file = fileOf(dataSource);
  if (!file) return;
  const known = stamps.get(dataSource);
  if (known !== undefined && known !== stampOf(file)) {
    throw new InputError([
      {
        cause: `Another program has changed ${file} since it was read, and saving would undo that. Nothing was saved.`,
        fix: 'Run this again, once that program has finished.',
      },
    ]);
  }
  const bytes = dataSource.sqljsManager.exportDatabase();
  // Exporting reopens the database, which forgets this setting.
  await dataSource.query('PRAGMA foreign_keys = ON');
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, Buffer.from(bytes));
  if (known !== undefined) watchFile(dataSource);
}
