import type { ColumnRef } from '../../../model/expression';
import { LIMITS } from '../../../model/limits';
import type { Column, Schema, Table } from '../../../model/schema';
import { mistake } from '../../typing';
import type { Parsed } from '../parse';
import type { SqlScope } from '../scope';
import type { Block, Copies } from './block';

export interface SelectScope extends Omit<SqlScope, 'column' | 'subquery' | 'aggregate'> {
  readonly schema: Schema;
  /** Makes the reference to a table's column, if more is to be known of it than the schema says. */
  readonly columnRef?: (alias: string, table: Table, column: Column) => ColumnRef;
  /** The SELECT behind a name that is no table. */
  readonly view?: (name: string) => string | undefined;
  /** The aliases in use around the SQL. The new ones are added. */
  readonly aliases?: Set<string>;
}

/** What all the SELECTs of one statement share. */
export class Statement {
  /** The aliases that stand for the side of an outer join that has no rows. Their columns are NULL. */
  readonly absent = new Set<string>();
  private readonly aliases: Set<string>;
  private readonly uses = new Map<string, number>();

  constructor(readonly scope: SelectScope) {
    this.aliases = scope.aliases ?? new Set();
  }

  /** The alias as written if it is free, and otherwise with a number. */
  newAlias(written: string): string {
    if (this.aliases.size >= LIMITS.querySources)
      throw mistake(
        `The query comes to more than ${LIMITS.querySources.toLocaleString('en')} tables once its groups, limits and outer joins are spelled out, which is the limit`,
        'Nest fewer of them, or split it into several steps.',
      );
    let [alias, uses] = [written, this.uses.get(written) ?? 1];
    while (this.aliases.has(alias)) alias = `${written}_${++uses}`;
    this.uses.set(written, uses);
    this.aliases.add(alias);
    return alias;
  }
}

/** Where a SELECT stands. */
export interface Surroundings {
  readonly statement: Statement;
  readonly parsed: Parsed;
  /** The columns of the queries around it. */
  readonly outer?: SqlScope['column'];
  /** What WITH has named. */
  readonly named: ReadonlyMap<string, Copies<Block>>;
  readonly readSelect: (select: Parsed['select'], surroundings: Surroundings) => Block[];
}

/** The scope of a condition that has these columns, and may hold subqueries. */
export function scopeWith(column: SqlScope['column'], surroundings: Surroundings): SqlScope {
  const { dialect, place, parameter, beside } = surroundings.statement.scope;
  const subquery: SqlScope['subquery'] = (select) =>
    surroundings.readSelect(select, { ...surroundings, outer: column });
  return { dialect, place, parameter, beside, column, subquery };
}
