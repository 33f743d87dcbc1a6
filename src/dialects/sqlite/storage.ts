import type { StoredTable } from '../catalog';
import { codeOf, type Storage } from '../storage';
import { syntax } from './syntax';

/**
 * For each deleted row, SQLite searches the tables that refer to it, and TypeORM gives foreign keys no index. In a
 * cycle the referring rows cannot be deleted first, so without these indexes a large state takes quadratic time.
 */
function deletesWithIndexes(component: readonly StoredTable[]): string[] {
  const indexes = component.flatMap(({ onSearchPath, sql, foreignKeys }) =>
    foreignKeys
      .filter((key) => onSearchPath && component.some(({ name }) => name === key.table))
      .map((key) => `${sql} (${key.columns.map(syntax.quote).join(', ')})`),
  );
  return [
    ...indexes.map((index, at) => `CREATE INDEX typeorm_scenarios_${at} ON ${index}`),
    ...component.map(({ sql }) => `DELETE FROM ${sql}`),
    ...indexes.map((_, at) => `DROP INDEX typeorm_scenarios_${at}`),
  ];
}

export const storage: Storage = {
  emptyTables: (_, components) =>
    Promise.resolve(syntax.withDeferredKeys(components.flatMap(deletesWithIndexes))),
  emptiesUnchecked: true,
  isDenied: (error) => codeOf(error) === 'SQLITE_READONLY',
  triggerAdvice: 'Drop the trigger in this database',
};
