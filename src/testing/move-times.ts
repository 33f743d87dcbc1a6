import type { QueryRunner } from 'typeorm';
import { encoderOf } from '../database/encode';
import { mappingOf } from '../database/mapping';
import { readZones } from '../database/time-zones';
import { syntaxOf } from '../dialects';
import { isRelativeTime } from '../model/plain';
import type { PlainRows } from '../model/plan';
import { tableOf, type PlainRow } from '../model/schema';
import type { Suite } from '../read/suite';

/** One state's rows, in the same order. */
interface Versions {
  /** With their relative times. */
  readonly planned: PlainRows;
  readonly written: PlainRows;
  readonly wanted: PlainRows;
}

/** Updates the relative times of a state that the database holds, and leaves all other rows and cells as they are. */
export async function moveTimes(runner: QueryRunner, suite: Suite, versions: Versions): Promise<void> {
  const { quote, literal } = syntaxOf(runner);
  const mapping = await mappingOf(runner, suite);
  const zones = await readZones(runner, suite);
  for (const [name, rows] of Object.entries(versions.planned)) {
    const { columns, primaryKey } = tableOf(suite.model.schema, name);
    const times = [...columns.values()].filter(({ domain }) => ['date', 'timestamp'].includes(domain.kind));
    const equate = (column: string, row: PlainRow | undefined): string => {
      const target = mapping.target(name).named.get(column);
      const value = row?.[column];
      if (!target || value === undefined) throw new Error(`The plan has no value for ${name}.${column}.`);
      const { convert } = encoderOf(runner, target, zones.offsetOf(name, column));
      return `${quote(target.stored.name)} = ${literal(convert(value))}`;
    };
    for (const [at, row] of rows.entries()) {
      const moves = (column: (typeof times)[number]): boolean =>
        isRelativeTime(row[column.name], column.domain);
      if (!times.some(moves)) continue;
      const [written, wanted] = [versions.written[name]?.[at], versions.wanted[name]?.[at]];
      // Naming a column that does not move keeps MySQL's ON UPDATE from stamping it.
      const changes = times
        .filter(({ name: column, derived }) => !derived && mapping.target(name).named.has(column))
        .map((column) => {
          const stored = quote(mapping.target(name).named.get(column.name)?.stored.name ?? column.name);
          return moves(column) ? equate(column.name, wanted) : `${stored} = ${stored}`;
        });
      const key = primaryKey.map((column) => equate(column, written));
      await runner.query(
        `UPDATE ${mapping.target(name).stored.sql} SET ${changes.join(', ')} WHERE ${key.join(' AND ')}`,
      );
    }
  }
}
