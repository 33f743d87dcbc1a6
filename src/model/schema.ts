import type { Field, Plain, Rule, Value } from './domain';
import type { Expr } from './expression';
import type { Place } from './problem';

/** A row by column name, as the database holds it: after transformers. */
export type PlainRow = Readonly<Record<string, Plain>>;

export interface Column extends Field {
  /** What the database stores when the column is left out: a value that we know, or one that it computes. */
  readonly default?: { readonly value: Plain } | 'computed';
  /** The database or the writer derives it (a generated column, a tree's path), so plans leave it out. */
  readonly derived?: boolean;
  /** What a generated column computes, if we can model it. Its alias is the table's name. */
  readonly derivedAs?: Expr;
  /**
   * For a transformer that changes values beyond recognition (encryption, a value object): what the
   * entity's property may hold, and the column's value for it. Choose such a column's values this way.
   */
  readonly transformed?: { readonly field: Field; readonly store: (value: Plain) => Plain };
  /** The user's own source of values for this column. `faker` is seeded for the cell. `row` is absent while planning. */
  readonly generate?: (context: {
    readonly faker: unknown;
    readonly index: number;
    readonly row?: ReadonlyMap<string, Value>;
  }) => Plain;
  /** Whether the generator has looked at the rest of its row so far. */
  readonly readsRow?: () => boolean;
  /** The source text of the user's generator; it stands for `generate` in fingerprints. */
  readonly generatorSource?: string;
}

/** What checks and uniques have in common. */
interface RuleOrigin {
  /** Digests leave it out, since it varies between databases that have the same schema, as monthly partitions do. */
  readonly incidental?: boolean;
  readonly place?: Place;
}

/** Rows with a NULL in the key, and rows for which `where` is not true, are exempt. */
export interface Unique extends RuleOrigin {
  readonly columns: readonly string[];
  readonly where?: Expr;
}

/** Rows with a NULL in the key are exempt. */
export interface ForeignKey {
  readonly columns: readonly string[];
  readonly table: string;
  readonly references: readonly string[];
  /** For a tree's parent: a row may refer only to a row before it in its own table. */
  readonly acyclic?: boolean;
  readonly place?: Place;
}

/** Holds unless the condition is false. */
export interface Check extends RuleOrigin {
  readonly condition: Expr;
  readonly text: string;
}

/** A test of one column's values. */
export interface ColumnRule {
  readonly column: string;
  readonly rule: Rule;
}

/** A unique that keeps rows clear of an exclusion constraint on the `compared` columns. */
export interface Separation extends Unique {
  readonly compared: readonly string[];
}

/**
 * Rules that may forbid more than the database does: those that were understood only in part, and those that it
 * does not enforce. States follow them where they can, but no proof that a case has no state may use them.
 */
export interface Assumptions {
  readonly uniques: readonly (Unique | Separation)[];
  readonly foreignKeys: readonly ForeignKey[];
  readonly checks: readonly Check[];
  readonly columnRules: readonly ColumnRule[];
}

/** Its own keys and checks are certain: no row that breaks one can be in the database. */
export interface Table {
  readonly name: string;
  readonly columns: ReadonlyMap<string, Column>;
  readonly primaryKey: readonly string[];
  readonly uniques: readonly Unique[];
  readonly foreignKeys: readonly ForeignKey[];
  readonly checks: readonly Check[];
  /** The rows of a kept table. They are in every state, and in no plan. */
  readonly kept?: readonly PlainRow[];
  /** The rows that an extended table starts with. They are in every state and in no plan, and cases may add more. */
  readonly given?: readonly PlainRow[];
  readonly assumed?: Assumptions;
  /** The database may reject rows that meet all of the above. */
  readonly hasUnmodelledRules?: boolean;
  /**
   * The table as the first release read it, if it did, and as it was read now before any model file added to it.
   * Plans from that release hold digests of the former.
   */
  readonly readings?: () => { readonly first: Table | undefined; readonly current: Table };
  readonly place?: Place;
}

export type Schema = ReadonlyMap<string, Table>;

/** For names that a reader has already resolved. */
export function tableOf(schema: Schema, name: string): Table {
  const table = schema.get(name);
  if (!table) throw new Error(`The schema has no table ${name}`);
  return table;
}

/** For names that a reader has already resolved. */
export function columnOf(table: Table, name: string): Column {
  const column = table.columns.get(name);
  if (!column) throw new Error(`Table ${table.name} has no column ${name}`);
  return column;
}

/** The primary key and the uniques. */
export function keysOf(table: Table): readonly Unique[] {
  return table.primaryKey.length > 0 ? [{ columns: table.primaryKey }, ...table.uniques] : table.uniques;
}

/** The table's checks, and the conditions of its partial uniques. */
export function conditionsOf({ checks, uniques }: Table): Expr[] {
  return [...checks.map(({ condition }) => condition), ...uniques.flatMap(({ where }) => where ?? [])];
}

/** Whether the column is part of a foreign key. */
export function isReferring({ foreignKeys }: Table, column: string): boolean {
  return foreignKeys.some(({ columns }) => columns.includes(column));
}

/** Whether the column alone tells the table's rows apart. */
export function isKeyColumn(table: Table, column: string): boolean {
  return keysOf(table).some(({ columns, where }) => !where && columns.length === 1 && columns[0] === column);
}

/** The tables, and all that they lead to by the foreign keys that `follow` gives, nearest first. */
export function withAncestors(
  names: Iterable<string>,
  schema: Schema,
  follow = (table: Table): readonly ForeignKey[] => table.foreignKeys,
): Set<string> {
  const found = new Set(names);
  // A set also visits what is added while it is walked.
  for (const name of found) for (const key of follow(tableOf(schema, name))) found.add(key.table);
  return found;
}
