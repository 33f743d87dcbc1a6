import { nodes, type Expr } from './expression';
import { toPlain } from './plain';
import { columnOf } from './schema';
import type { Assumptions, Check, Column, ColumnRule, ForeignKey, Table, Unique } from './schema';

export type AnyRule = Unique | ForeignKey | Check | ColumnRule;

const NO_ASSUMPTIONS: Assumptions = { uniques: [], foreignKeys: [], checks: [], columnRules: [] };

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
