import type { UniqueDescription } from '../../dialects/description';
import { and, isNull, type Expr } from '../../model/expression';
import { columnOf, type Column, type Unique } from '../../model/schema';
import { tokenize } from '../sql/tokens';
import { findName } from '../suggest';
import { columnRef } from '../typing';
import { conditionIn, inDatabase, restates, type Reader } from './constraints';
import { distinct } from './distinct';
import { generatedAs } from './generated-columns';

/** Each such column doubles the number of uniques that stand for the index. */
const MOST_NULLS_EQUAL = 4;

function columnsIn(sql: string, { table, dialect }: Reader): string[] {
  return tokenize(sql, dialect)
    .filter(({ kind }) => kind === 'word' || kind === 'quoted')
    .flatMap(({ text }) => findName(text, table.columns) ?? [])
    .filter((name) => !columnOf(table, name).derived);
}

/**
 * A unique on a generated column, as one on the columns that it is computed from: rows that agree in those agree in
 * it. MySQL has no partial index, and this is how its applications write one.
 */
function throughGenerated(unique: UniqueDescription, reader: Reader): UniqueDescription {
  return unique.columns.reduce((sofar, name): UniqueDescription => {
    const sql = generatedAs(reader.source, name);
    if (sql === undefined || !reader.table.columns.has(name)) return sofar;
    const from = columnsIn(sql, reader);
    const isSet = columnOf(reader.table, name).nullable ? [`(${sql}) IS NOT NULL`] : [];
    const conditions = [...(sofar.where === undefined ? [] : [`(${sofar.where})`]), ...isSet];
    return {
      ...sofar,
      columns: [...new Set([...sofar.columns.filter((each) => each !== name), ...from])],
      nullsEqual: [...(sofar.nullsEqual ?? []), ...from],
      where: conditions.join(' AND ') || undefined,
      stricter: `compares the generated column ${name}`,
    };
  }, unique);
}

/** Where NULLs count as equal: for each set of such columns, the rows that lack just those differ in the rest. */
function withNullsEqual(unique: Unique, nullable: readonly Column[], table: string): Unique[] {
  return nullable.reduce(
    (sofar: Unique[], column) =>
      sofar.flatMap((each) => {
        const missing: Expr = isNull(columnRef(table, column));
        const columns = each.columns.filter((name) => name !== column.name);
        return [each, { ...each, columns, where: and([...(each.where ? [each.where] : []), missing]) }];
      }),
    [unique],
  );
}

function uniqueOf(stated: UniqueDescription, reader: Reader): Unique[] {
  const { name, columns, where, nullsEqual = [], stricter, place } = throughGenerated(stated, reader);
  const { table, findings } = reader;
  const warn = (cause: string): number =>
    findings.warnings.push({ place, cause: `The unique index ${name} ${cause}` });
  const condition = where === undefined ? undefined : conditionIn(where, reader);
  if (typeof condition === 'string')
    warn(`is applied to every row, since its condition (${where}) is not modelled: ${condition}`);

  const nullable = [...table.columns.values()].filter(
    (each) => each.nullable && nullsEqual.includes(each.name),
  );
  const unique = { columns, ...(typeof condition === 'object' && { where: condition }), place };
  const all = withNullsEqual(unique, nullable.slice(0, MOST_NULLS_EQUAL), table.name);
  const keyed = all.filter((each) => each.columns.length > 0);
  const isWhole = keyed.length === 2 ** nullable.length;
  const missed = stricter ?? (isWhole ? undefined : 'takes NULLs as equal');
  if (missed) warn(`${missed}, which is not modelled; the database has the last word`);
  return keyed;
}

export function uniquesOf(reader: Reader): Unique[] {
  const { declared, real } = reader.source;
  const keyOf = (columns: readonly string[]): string => JSON.stringify(columns.toSorted());
  const own = declared?.uniques ?? [];
  const added = (real?.uniques ?? []).filter(
    (unique) =>
      unique.stricter ||
      unique.nullsEqual?.length ||
      !own.some(
        (other) =>
          other.name === unique.name &&
          keyOf(other.columns) === keyOf(unique.columns) &&
          restates(unique.where, other.where, reader),
      ),
  );
  const realKey = real?.primaryKey.length ? [{ name: 'the primary key', columns: real.primaryKey }] : [];
  const uniques = [
    ...distinct(own, ({ name }) => name),
    ...inDatabase([...added, ...realKey], reader.table.name),
  ]
    .flatMap((unique) => uniqueOf(unique, reader))
    .filter(({ columns }) => keyOf(columns) !== keyOf(reader.table.primaryKey));
  return distinct(uniques, ({ columns, where }) => [keyOf(columns), where]);
}
