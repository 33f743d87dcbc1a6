import type { Dialect } from '../../dialects/dialect';
import type { Place } from '../../model/problem';
import type { Table } from '../../model/schema';
import type { Findings } from './findings';
import type { TableSource } from './sources';

/** A table whose columns are known, while its constraints are read. */
export interface RuleReader {
  readonly source: TableSource;
  readonly table: Table;
  readonly dialect: Dialect;
  readonly findings: Findings;
}

/** A rule for the model. It is `certain` if no row that breaks it can be in the database, and otherwise assumed. */
export interface Reading<Rule> {
  readonly rule: Rule;
  readonly certain: boolean;
}

export function inDatabase<Item extends { name: string }>(
  items: readonly Item[],
  table: string,
): (Item & { place: Place })[] {
  return items.map((item) => ({
    ...item,
    place: { path: `${item.name || 'a check'} on ${table} in the database` },
  }));
}

/** Warns of a rule that the model holds only in part, or not at all. */
export function leaveToDatabase({ findings }: RuleReader, place: Place | undefined, what: string): void {
  findings.warnings.push({ place, cause: `${what}; the database has the last word` });
}
