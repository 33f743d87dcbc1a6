import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import type { StoredTable } from '../dialects/catalog';
import { groupBy } from '../model/memo';
import type { TableRows } from './table-rows';

/** Zero if none is a whole number above that. */
function highestOf(contents: readonly TableRows[], column: string): bigint {
  return contents
    .flatMap(({ rows }) => rows.map((row) => row[column]))
    .filter((value) => Number.isInteger(value) || (typeof value === 'string' && /^\d+$/.test(value)))
    .map((value) => BigInt(value as number | string))
    .reduce((highest, value) => (value > highest ? value : highest), 0n);
}

/** Statements that move sequences past the written keys. Auto-increment counters do that by themselves. */
export function sequenceMoves(runner: QueryRunner, contents: readonly TableRows[]): string[] {
  const { moveSequence } = dialectOf(runner).storage;
  const movesOf = ([table, own]: [StoredTable, TableRows[]]): string[] =>
    table.columns.flatMap(({ sequence, ...column }) =>
      sequence && moveSequence
        ? moveSequence({ table, column: { ...column, sequence }, highest: highestOf(own, column.name) })
        : [],
    );
  return [...groupBy(contents, ({ target }) => target.stored)].flatMap(movesOf);
}

export async function moveSequences(runner: QueryRunner, contents: readonly TableRows[]): Promise<void> {
  for (const statement of sequenceMoves(runner, contents)) await runner.query(statement);
}
