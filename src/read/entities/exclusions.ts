import type { ExclusionDescription } from '../../dialects/description';
import { firstList, splitAt, unquote, wordsIn } from '../../dialects/sql-text';
import { columnOf, type Separation, type Unique } from '../../model/schema';
import { findName } from '../suggest';
import { conditionIn, isExact } from './conditions';
import { leaveToDatabase, type RuleReader, type Reading } from './rule-reading';

/**
 * An exclusion constraint forbids two rows that are equal in some columns and, for example, overlap in others. With
 * no such others it is a unique. Otherwise a unique on the equal columns is more than enough, and is assumed.
 */
function asUnique({ name, sql }: ExclusionDescription, reader: RuleReader): Reading<Unique | Separation>[] {
  const { table } = reader;
  const place = { path: `${name} on ${table.name} in the database` };
  const columnNamed = (word: string): string[] => [findName(word, table.columns) ?? []].flat();
  const elements = splitAt(',', firstList(sql)).map((element) => {
    const [value = '', operator] = splitAt('WITH', element);
    return { value, equal: operator === '=' ? columnNamed(unquote(value)) : [] };
  });
  const columns = elements.flatMap(({ equal }) => equal);
  const others = elements.filter(({ equal }) => equal.length === 0);
  const compared = others.flatMap(({ value }) => wordsIn(value).flatMap(columnNamed));
  const [, tail] = splitAt('WHERE', sql);
  const condition = tail === undefined ? undefined : conditionIn(firstList(tail), reader);
  const where = typeof condition === 'string' ? undefined : condition;
  const isStored = (column: string): boolean => !columnOf(table, column).derived;

  const unique = { columns, ...(where && { where }), place, incidental: true };
  if (others.length === 0 && typeof condition !== 'string' && columns.every(isStored))
    return [{ rule: unique, certain: !where || isExact(where) }];
  leaveToDatabase(reader, table.place, `The exclusion constraint ${name} is not modelled`);
  const keys = columns.length > 0 ? [columns] : compared.map((column) => [column]);
  return keys
    .filter((key) => key.every(isStored))
    .map((key) => ({
      rule: { ...unique, columns: key, compared: compared.length > 0 ? compared : key },
      certain: false,
    }));
}

/** The uniques that stand for the table's exclusion constraints. */
export function exclusionUniques(reader: RuleReader): Reading<Unique | Separation>[] {
  const { declared, real } = reader.source;
  const actual = real?.exclusions ?? [];
  const missing = (declared?.exclusions ?? []).filter(
    ({ name }) => !actual.some((each) => each.name === name),
  );
  return [
    // That of a partitioned table may belong to one partition, and bind only its rows.
    ...actual
      .flatMap((each) => asUnique(each, reader))
      .map(({ rule, certain }) => ({ rule, certain: certain && !real?.partitioning })),
    ...missing
      .flatMap((each) => asUnique(each, reader))
      .map(({ rule, certain }) => ({ rule, certain: certain && !real })),
  ];
}
