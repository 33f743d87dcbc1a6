import { existsSync } from 'node:fs';
import type { DataSourceOptions } from 'typeorm';

/** Whether opening the data source would create its SQLite file. */
export function isMissingFile({ type, database }: DataSourceOptions): boolean {
  return (
    type.includes('sqlite') &&
    typeof database === 'string' &&
    !database.startsWith('file:') &&
    !existsSync(database)
  );
}

/** sql.js works on a copy in memory, so a commit changes its file only once the copy is saved. */
export function savesOnDemand({ type }: DataSourceOptions): boolean {
  return type === 'sqljs';
}

/** Whether the database runs in this process, with no server. */
export function isEmbedded({ type }: DataSourceOptions): boolean {
  return /sql(ite|js)/.test(type);
}
