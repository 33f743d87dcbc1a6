import type { StoredTable } from '../../catalog';
import { outlineOf, type Command } from '../../commands';
import { needsCommitMode, type EmulationContext } from '../../isolation';
import { syntax } from '../syntax';

const SEARCH = /\bmatch\b.* against \(/;

function hasIndexAndRows({ schema, bareName, sql }: StoredTable): string {
  return `SELECT index_name AS name FROM information_schema.statistics
    WHERE table_schema = ${syntax.literal(schema)} AND table_name = ${syntax.literal(bareName)}
      AND index_type = 'FULLTEXT' AND EXISTS (SELECT 1 FROM ${sql})`;
}

/** InnoDB adds a row to a FULLTEXT index only on commit. A search of rows that were committed before still works. */
export async function refuseFullTextSearch(
  { run, writtenTables }: EmulationContext,
  commands: readonly Command[],
): Promise<void> {
  const searches = commands.filter((command) => SEARCH.test(outlineOf(command)));
  if (searches.length === 0) return;
  const names = new Set(searches.flat().map(({ text }) => text.toLowerCase()));
  for (const table of writtenTables()) {
    if (!table.transactional || !names.has(table.bareName.toLowerCase())) continue;
    if ((await run(hasIndexAndRows(table))).length > 0)
      throw needsCommitMode(`A FULLTEXT search of ${table.name} finds only committed rows`);
  }
}
