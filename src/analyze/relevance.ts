import { columnsOfRule, withAssumptions, type AnyRule } from '../model/assumptions';
import type { Case } from '../model/case';
import { isConditional } from '../model/conditional';
import {
  columnOf,
  isReferring,
  keysOf,
  tableOf,
  withAncestors,
  type Column,
  type Schema,
  type Table,
} from '../model/schema';
import { connected } from '../model/union-find';
import { analyze, readsColumn } from './analyze';

/** A column with this many values can keep the rows of any case distinct. */
const PLENTY = 1_000_000n;

/** The tables that the case searches, and all that their rows may refer to. */
export function tablesReachedBy(each: Case, schema: Schema): Table[] {
  const names = withAncestors(
    analyze(each).tables.keys(),
    schema,
    (table) => withAssumptions(table).foreignKeys,
  );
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
  const full = withAssumptions(table);
  const isDecided = (column: string): boolean =>
    readsColumn(analyze(each), table.name, column) ||
    isReferring(full, column) ||
    table.primaryKey.includes(column);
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

/** Whether the case's inputs, or the rows that it needs, have validators that apply to only some objects. */
export function meetsConditionalValidators(each: Case, schema: Schema): boolean {
  const columns = tablesReachedBy(each, schema).flatMap((table) => [...table.columns.values()]);
  return [...each.inputs, ...columns].some(isConditional);
}
