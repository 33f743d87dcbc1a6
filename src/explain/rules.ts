import type { Case } from '../model/case';
import type { Field } from '../model/domain';
import { tableOf, type Schema, type Table } from '../model/schema';
import {
  columnsOf,
  mentionedBy,
  mentionedByRule,
  reachedTables,
  searchedTables,
  type Mention,
} from './mentions';
import type { Aspect, FieldRule, Premise, TableRule } from './premise';

function aspectsOf({ domain, nullable, oneOf, rules = [] }: Field): Aspect[] {
  const present: Aspect[] = nullable ? [] : ['notNull'];
  if (oneOf) return ['oneOf', ...present, ...rules];
  if (domain.kind === 'boolean' || domain.kind === 'opaque') return [...present, ...rules];
  const bounds: Aspect[] = domain.kind === 'string' && domain.minLength === 0 ? ['max'] : ['min', 'max'];
  return [...bounds, ...present, ...rules];
}

/** The rows of a kept table are given, so its other rules have no say. */
function tableRules(table: Table): TableRule[] {
  if (table.kept) return [{ kind: 'kept', table }];
  const primary = table.primaryKey.length > 0 ? [{ columns: table.primaryKey }] : [];
  return [
    ...primary.map((key): TableRule => ({ kind: 'primaryKey', table, key })),
    ...table.uniques.map((key): TableRule => ({ kind: 'unique', table, key })),
    ...table.checks.map((check): TableRule => ({ kind: 'check', table, check })),
    ...table.foreignKeys.map((key): TableRule => ({ kind: 'foreignKey', table, key })),
  ];
}

function columnsIn(rule: TableRule, schema: Schema): Mention[] {
  const { table } = rule;
  if (rule.kind === 'kept') return [];
  if (rule.kind === 'check') return mentionedByRule(table, rule.check.condition);
  const own = columnsOf(table, rule.key.columns);
  if (rule.kind === 'foreignKey')
    return [...own, ...columnsOf(tableOf(schema, rule.key.table), rule.key.references)];
  return rule.key.where ? [...own, ...mentionedByRule(table, rule.key.where)] : own;
}

/**
 * Every rule that can bear on the cases, from the likeliest to matter to the least: those of the inputs and
 * columns that they name, those of the tables that they search, and those of the tables' ancestors.
 */
export function ruleTiers(cases: readonly Case[], schema: Schema): Premise[][] {
  const seen = new Map<Table | Case, Set<Field>>();
  const fieldRules = (mentions: readonly Mention[]): FieldRule[] =>
    mentions.flatMap(({ owner, field }) => {
      const known = seen.get(owner) ?? new Set();
      if (known.has(field) || ('kept' in owner && owner.kept)) return [];
      seen.set(owner, known.add(field));
      return aspectsOf(field).map((aspect) => ({ kind: 'field', owner, field, aspect }));
    });
  const withColumns = (tables: Iterable<Table>): Premise[] => {
    const rules = [...tables].flatMap(tableRules);
    return [...rules, ...fieldRules(rules.flatMap((rule) => columnsIn(rule, schema)))];
  };

  const steps = cases.flatMap((each) => each.steps);
  const named = cases.flatMap((each) => mentionedBy(each, schema));
  const searched = searchedTables(steps, schema);
  return [
    fieldRules([...named.filter(({ owner }) => 'steps' in owner), ...named]),
    withColumns(searched),
    withColumns([...reachedTables(steps, schema)].filter((table) => !searched.has(table))),
  ];
}
