import { expressionsOf, searchesOf, type Case } from './case';
import { nodes, type Expr } from './expression';
import { connected } from './union-find';
import { toPlain } from './plain';
import { columnOf, keysOf, tableOf } from './schema';
import type { Assumptions, Check, Column, ColumnRule, ForeignKey, Schema, Table, Unique } from './schema';

export type AnyRule = Unique | ForeignKey | Check | ColumnRule;

const NO_ASSUMPTIONS: Assumptions = { uniques: [], foreignKeys: [], checks: [], columnRules: [] };

/** A column with this many values can keep the rows of any case distinct. */
const PLENTY = 1_000_000n;

export function listAssumptions({
  uniques,
  foreignKeys,
  checks,
  columnRules,
}: Assumptions = NO_ASSUMPTIONS): AnyRule[] {
  return [...uniques, ...foreignKeys, ...checks, ...columnRules];
}

function withRule(column: Column, { rule }: ColumnRule): Column {
  const { oneOf, rules = [], domain } = column;
  if (!oneOf) return { ...column, rules: [...rules, rule] };
  return { ...column, oneOf: oneOf.filter((value) => rule.accepts(toPlain(value, domain))) };
}

/** The table with the assumptions that `holds` picks among its own rules, and with no others. */
export function withAssumptions(table: Table, holds: (rule: AnyRule) => boolean = () => true): Table {
  const { assumed, ...certain } = table;
  if (!assumed) return table;
  const columns = new Map(table.columns);
  for (const each of assumed.columnRules.filter(holds))
    columns.set(each.column, withRule(columnOf({ ...table, columns }, each.column), each));
  return {
    ...certain,
    columns,
    uniques: [...table.uniques, ...assumed.uniques.filter(holds)],
    foreignKeys: [...table.foreignKeys, ...assumed.foreignKeys.filter(holds)],
    checks: [...table.checks, ...assumed.checks.filter(holds)],
  };
}

export function columnsIn(condition: Expr | undefined): string[] {
  return condition ? nodes(condition).flatMap((node) => (node.kind === 'column' ? node.column : [])) : [];
}

/** The columns of its own table that a rule reads. */
export function columnsOfRule(rule: AnyRule): readonly string[] {
  if ('condition' in rule) return columnsIn(rule.condition);
  if ('rule' in rule) return [rule.column];
  return 'table' in rule ? rule.columns : [...rule.columns, ...columnsIn(rule.where)];
}

const idOf = (table: string, column: string): string => JSON.stringify([table, column]);

/** Tells whether any of the cases reads a column. */
export function readBy(cases: readonly Case[]): (table: string, column: string) => boolean {
  const ids = searchesOf(cases.flatMap(({ steps }) => steps)).flatMap((search) =>
    [...expressionsOf(search), ...(search.captures ?? []).map(({ column }) => column)]
      .flatMap((expr) => nodes(expr))
      .filter((node) => node.kind === 'column')
      .flatMap(({ alias, column }) =>
        search.query.from.filter((source) => source.alias === alias).map(({ table }) => idOf(table, column)),
      ),
  );
  const known = new Set(ids);
  return (table, column) => known.has(idOf(table, column));
}

/** The tables that the case searches, and all that their rows may refer to. */
export function tablesReachedBy({ steps }: Case, schema: Schema): Table[] {
  const names = new Set(searchesOf(steps).flatMap(({ query }) => query.from.map(({ table }) => table)));
  for (const name of names)
    for (const key of withAssumptions(tableOf(schema, name)).foreignKeys) names.add(key.table);
  return [...names].map((name) => tableOf(schema, name));
}

function hasPlentyOfValues({ domain, oneOf, rules, nullable }: Column): boolean {
  if (oneOf || domain.kind === 'boolean') return false;
  if (domain.kind === 'string')
    return domain.maxLength >= 6 && (nullable || !rules?.length || domain.minLength >= 36);
  return !('min' in domain) || domain.max - domain.min >= PLENTY;
}

/**
 * Tells whether a rule of the table could be why the case has no state. It could not if its columns can be given
 * values apart from all that the case reads: then any state that breaks the rule can be mended, provided that some
 * row meets it. Checks tie columns to each other, and a key or a reference ties them to other rows.
 */
export function bearsOn(each: Case, table: Table): (rule: AnyRule) => boolean {
  const isRead = readBy([each]);
  const full = withAssumptions(table);
  const references = full.foreignKeys.flatMap(({ columns }) => columns);
  const isDecided = (column: string): boolean =>
    isRead(table.name, column) || references.includes(column) || table.primaryKey.includes(column);
  const isChecked = (column: string): boolean =>
    full.checks.some((check) => columnsOfRule(check).includes(column));
  const isSpare = (column: string): boolean =>
    table.columns.has(column) &&
    !isDecided(column) &&
    !isChecked(column) &&
    hasPlentyOfValues(columnOf(full, column));
  const inKey = (column: string): boolean => keysOf(full).some((key) => columnsOfRule(key).includes(column));

  return (rule) => {
    if ('table' in rule) return true;
    if ('columns' in rule) return !rule.columns.some(isSpare);
    const tied = connected([rule, ...full.checks], columnsOfRule).find((rules) => rules.includes(rule)) ?? [];
    return tied.flatMap(columnsOfRule).some((column) => isDecided(column) || inKey(column));
  };
}
