import { sourcesOf, type Case, type Search, type Step } from '../../model/case';
import type { Field } from '../../model/domain';
import { conjuncts, type Expr } from '../../model/expression';
import { listOf, literal, sqlOf, type Namer } from '../../model/printer';
import type { Place } from '../../model/problem';
import { columnOf, type Table } from '../../model/schema';
import { isModelFile } from '../../project/sources';
import { counted } from '../../terminal/output';
import type { Mention } from '../mentions';
import type { Aspect, Condition, TableRule } from '../premise';

const COUNT_WORDS = {
  '=': 'exactly',
  '!=': 'any number but',
  '<': 'fewer than',
  '<=': 'at most',
  '>': 'more than',
  '>=': 'at least',
} as const;

/** As the case's own file writes it. */
function inputName({ inputs, place }: Case, name: string): string {
  if (isModelFile(place?.file ?? '')) return `:${name}`;
  return inputs.some((input) => input.name === name && input.captured) ? name : `input.${name}`;
}

export function fieldName({ owner, field }: Mention): string {
  return 'steps' in owner ? inputName(owner, field.name) : `${owner.name}.${field.name}`;
}

/** Columns have their alias only where there are several tables. */
function namerFor(each: Case, step: Step): Namer {
  return (reference) => {
    if (reference.kind === 'input') return inputName(each, reference.name);
    const isJoined = sourcesOf(step).size > 1;
    return isJoined ? `${reference.alias}.${reference.column}` : reference.column;
  };
}

function rowsText({ op, value }: Search['count'], name: Namer): string {
  const number = sqlOf(value, name);
  if (number === '0' && (op === '=' || op === '<=')) return 'no row';
  if (number === '0' && op === '>') return 'at least 1 row';
  return `${COUNT_WORDS[op]} ${number} ${number === '1' ? 'row' : 'rows'}`;
}

/** "at least 3 rows". */
export function countText(each: Case, search: Search): string {
  return rowsText(search.count, namerFor(each, search));
}

/** What some conditions of one step ask for. Nothing for a whole guard, whose own text says it. */
export function demandTexts(each: Case, step: Step, conditions: readonly Condition[]): string[] {
  const name = namerFor(each, step);
  const all = (tests: readonly Expr[]): string => tests.map((test) => sqlOf(test, name)).join(' AND ');
  const tests = conditions.flatMap((condition) => ('test' in condition ? [condition.test] : []));
  if (step.kind === 'guard')
    return tests.length < conjuncts(step.condition).length ? [`needs ${all(tests)}`] : [];
  return conditions.flatMap((condition) => {
    if (condition.kind === 'capture')
      return [`takes ${condition.capture.input} from the ${name(condition.capture.column)} of that row`];
    if (condition.kind === 'most') {
      const rows = rowsText(condition.count, name);
      return [rows === 'no row' ? 'must find no row' : `must find ${rows}`];
    }
    if (condition.kind !== 'least') return [];
    const where = tests.length > 0 ? ` where ${all(tests)}` : '';
    return [`needs ${rowsText(condition.count, name)}${where}`];
  });
}

function boundText({ domain }: Field, side: 'min' | 'max'): string {
  const words = side === 'min' ? 'at least' : 'at most';
  if (domain.kind === 'string') return `has ${words} ${counted(domain[`${side}Length`], 'character')}`;
  if (!('min' in domain)) throw new Error(`A ${domain.kind} has no bounds`);
  const order = domain.kind === 'number' ? words : side === 'min' ? 'no earlier than' : 'no later than';
  return `is ${order} ${literal(domain[side], domain)}`;
}

export function aspectText(field: Field, aspect: Aspect): string {
  if (typeof aspect === 'object') return `must pass ${aspect.name}`;
  if (aspect === 'notNull') return 'is never NULL';
  if (aspect !== 'oneOf') return boundText(field, aspect);
  const values = (field.oneOf ?? []).map((value) => literal(value, field.domain));
  return values.length > 0 ? `is one of ${listOf(values)}` : 'can only be NULL';
}

function columnsText(table: Pick<Table, 'name'>, columns: readonly string[]): string {
  return columns.length === 1 ? `${table.name}.${columns.join()}` : `${table.name} (${columns.join(', ')})`;
}

export function ruleText(rule: TableRule): string {
  const { table } = rule;
  switch (rule.kind) {
    case 'kept':
      return `${table.name} is kept, so it has only the ${counted(table.kept?.length ?? 0, 'row')} in the database`;
    case 'check':
      return `${table.name} has the check ${rule.check.text}`;
    case 'primaryKey':
      return `${columnsText(table, rule.key.columns)} is the primary key, so no two rows share it`;
    case 'unique': {
      const { columns, where } = rule.key;
      const among = where ? ` where ${sqlOf(where, (each) => ('column' in each ? each.column : ''))}` : '';
      return `${columnsText(table, columns)} is unique${among}`;
    }
    case 'foreignKey': {
      const { columns, table: name, references, acyclic } = rule.key;
      const target = `${columnsText({ name }, references)}${acyclic ? ', with no cycles' : ''}`;
      return `${columnsText(table, columns)} is a foreign key to ${target}`;
    }
  }
}

/** A key that has no line of its own is declared with its first column. */
export function rulePlace(rule: TableRule): Place | undefined {
  const { table } = rule;
  if (rule.kind === 'kept') return table.place;
  if (rule.kind === 'check') return rule.check.place ?? table.place;
  const { place, columns } = rule.key;
  const places = [place, ...columns.map((name) => columnOf(table, name).place), table.place];
  const isInDatabase = place?.path?.endsWith('in the database') ?? false;
  return (isInDatabase ? place : places.find((each) => each?.line !== undefined)) ?? places.find(Boolean);
}
