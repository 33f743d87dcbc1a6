import { mapExpressions, withQuery, type Case, type Input, type Step } from '../model/case';
import type { Domain, Field } from '../model/domain';
import { and, rewrite, type Expr } from '../model/expression';
import { groupBy } from '../model/memo';
import { tableOf, type Schema, type Table } from '../model/schema';
import { searchedTables } from './mentions';
import { casesIn, conditionsIn, isCondition } from './premise';
import type { Aspect, Condition, Premise, TableRule } from './premise';
import type { Source } from '../model/query';
import { withSources } from '../model/rename';

/** Premises to try together, and what a field may hold where they do not bound it. */
export interface Trial {
  readonly premises: readonly Premise[];
  readonly unbounded: (field: Field) => Domain;
}

function withBounds(loose: Domain, own: Domain, aspects: readonly Aspect[]): Domain {
  const [low, high] = [aspects.includes('min') ? own : loose, aspects.includes('max') ? own : loose];
  if (own.kind === 'string' && low.kind === 'string' && high.kind === 'string')
    return { ...own, minLength: low.minLength, maxLength: high.maxLength };
  return 'min' in own && 'min' in low && 'min' in high ? { ...own, min: low.min, max: high.max } : own;
}

function relaxed<Kind extends Field>(field: Kind, owner: Table | Case, trial: Trial): Kind {
  const aspects = trial.premises.flatMap((premise) =>
    premise.kind === 'field' && premise.owner === owner && premise.field === field ? [premise.aspect] : [],
  );
  const isListed = aspects.includes('oneOf');
  const rules = field.rules?.filter((rule) => aspects.includes(rule));
  return {
    ...field,
    domain: isListed ? field.domain : withBounds(trial.unbounded(field), field.domain, aspects),
    nullable: !aspects.includes('notNull'),
    oneOf: isListed ? field.oneOf : undefined,
    rules: rules?.length ? rules : undefined,
  };
}

function relaxedTable(table: Table, rules: readonly TableRule[], trial: Trial, tag: string): Table {
  const name = table.name + tag;
  if (rules.some(({ kind }) => kind === 'kept'))
    return { ...table, name, checks: [], foreignKeys: [], uniques: [] };
  const renamed = (expr: Expr): Expr =>
    rewrite(expr, (node) => (node.kind === 'column' ? { ...node, alias: name } : node));
  const columns = new Map([...table.columns].map(([key, column]) => [key, relaxed(column, table, trial)]));
  const keys = rules.flatMap((rule) => (rule.kind === 'primaryKey' || rule.kind === 'unique' ? [rule] : []));
  // A primary key with a column that may be NULL is only a unique.
  const primary = keys.find(
    ({ kind, key }) => kind === 'primaryKey' && key.columns.every((each) => !columns.get(each)?.nullable),
  );
  return {
    name,
    columns,
    primaryKey: primary?.key.columns ?? [],
    uniques: keys
      .filter((rule) => rule !== primary)
      .map(({ key }) => ({ columns: key.columns, where: key.where && renamed(key.where) })),
    foreignKeys: rules.flatMap((rule) =>
      rule.kind === 'foreignKey' ? [{ ...rule.key, table: rule.key.table + tag }] : [],
    ),
    checks: rules.flatMap((rule) =>
      rule.kind === 'check' ? [{ ...rule.check, condition: renamed(rule.check.condition) }] : [],
    ),
  };
}

/** The steps that some conditions of one step come to. */
export function stepsOf(conditions: readonly Condition[]): Step[] {
  const filters = conditions.filter((each) => each.kind === 'filter');
  const filtersOn = (alias?: string): Expr =>
    and(filters.filter(({ on }) => on === alias).map(({ test }) => test));
  return conditions.flatMap((condition): Step[] => {
    if (condition.kind === 'guard') return [{ ...condition.step, condition: condition.test }];
    if (condition.kind === 'most') return [{ ...condition.step, count: condition.count, captures: [] }];
    if (condition.kind !== 'least') return [];
    const { step, count } = condition;
    const from = step.query.from.map((source) =>
      source.join === 'inner' ? { ...source, on: filtersOn(source.alias) } : source,
    );
    const captures = conditions.flatMap((each) => (each.kind === 'capture' ? [each.capture] : []));
    return [{ ...withQuery(step, { from, where: filtersOn() }), count, captures }];
  });
}

function renamedStep(step: Step, tag: string, prefix: string): Step {
  const tagged = ({ table }: Pick<Source, 'table'>): Partial<Source> => ({ table: table + tag });
  const renamed = (expr: Expr): Expr =>
    rewrite(withSources(expr, tagged), (node) =>
      node.kind === 'input' ? { ...node, name: prefix + node.name } : node,
    );
  const changed = mapExpressions(step, renamed);
  if (changed.kind === 'guard') return changed;
  return {
    ...withQuery(changed, { from: changed.query.from.map((source) => ({ ...source, ...tagged(source) })) }),
    captures: changed.captures?.map(({ input, column }) => ({ input: prefix + input, column })),
  };
}

/**
 * One case that asks just what the premises do, and the tables for it. Their names end in `tag`, so that trials
 * with different rules fit in one schema, and so in one call of the solver.
 */
export function stage(trial: Trial, schema: Schema, tag: string): { case: Case; tables: Table[] } {
  const { premises } = trial;
  const parts = casesIn(premises).map((each, at) => ({
    prefix: `${at + 1}.`,
    steps: [...new Set(each.steps)].flatMap((step) => stepsOf(conditionsIn(premises, each, step))),
    inputs: each.inputs.map((input) => relaxed(input, each, trial)),
  }));
  const rules = groupBy(
    premises.flatMap((premise) => (isCondition(premise) || premise.kind === 'field' ? [] : [premise])),
    ({ table }) => table,
  );
  const tables = searchedTables(
    parts.flatMap(({ steps }) => steps),
    schema,
  );
  for (const table of tables)
    for (const rule of rules.get(table) ?? [])
      if (rule.kind === 'foreignKey') tables.add(tableOf(schema, rule.key.table));
  return {
    case: {
      name: `trial ${tag}`,
      inputs: parts.flatMap(({ prefix, inputs }) =>
        inputs.map((input): Input => ({ ...input, name: prefix + input.name })),
      ),
      steps: parts.flatMap(({ prefix, steps }) => steps.map((step) => renamedStep(step, tag, prefix))),
    },
    tables: [...tables].map((table) => relaxedTable(table, rules.get(table) ?? [], trial, tag)),
  };
}
