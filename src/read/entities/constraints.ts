import type { CheckDescription } from '../../dialects/description';
import { rowFault } from '../../model/evaluate/integrity';
import { nodes, type Expr } from '../../model/expression';
import { InputError, type Place } from '../../model/problem';
import type { Check, Column, Table } from '../../model/schema';
import type { Dialect } from '../../dialects/dialect';
import { withoutGenerated } from '../generated';
import { readCondition, tableScope, Unsupported } from '../sql';
import { distinct } from './distinct';
import type { Findings } from './findings';
import { withCheckedLengths } from './lengths';
import { settle } from './narrow';
import { patternRule } from './pattern-check';
import type { TableSource } from './sources';

/** A table whose columns are known, while its constraints are read. */
export interface Reader {
  readonly source: TableSource;
  readonly table: Table;
  readonly dialect: Dialect;
  readonly findings: Findings;
}

/** The condition, or why we cannot model it. */
export function conditionIn(
  sql: string,
  { table, dialect }: Pick<Reader, 'table' | 'dialect'>,
): Expr | string {
  try {
    return withoutGenerated(readCondition(sql, tableScope(table, dialect)), table);
  } catch (error) {
    if (error instanceof Unsupported) return error.problem.cause;
    if (error instanceof InputError) return error.problems.map(({ cause }) => cause).join('; ');
    throw error;
  }
}

function leavesOf(condition: Expr): string {
  const leaves = nodes(condition).flatMap((node) => {
    if (node.kind === 'column') return node.column;
    return node.kind === 'constant' && node.type.kind !== 'boolean'
      ? String(node.value).replace(/(?<=\d)0+$/, '')
      : [];
  });
  return [...new Set(leaves)].sort().join();
}

/**
 * Whether the database's condition is an entity's, which has the same name. Databases rewrite conditions, so the
 * two count as different only if they mention different columns or constants.
 */
export function restates(
  realSql: string | undefined,
  declaredSql: string | undefined,
  reader: Reader,
): boolean {
  if (realSql === undefined || declaredSql === undefined) return realSql === declaredSql;
  const [real, declared] = [conditionIn(realSql, reader), conditionIn(declaredSql, reader)];
  return typeof real === 'string' || (typeof declared !== 'string' && leavesOf(real) === leavesOf(declared));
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

/** Whether the check is on one column that has a list of values, and all of them pass. SQLite's enums are such. */
function isImplied(check: Check, { table, dialect }: Reader): boolean {
  const parts = nodes(check.condition);
  const [name = '', ...others] = new Set(
    parts.flatMap((node) => (node.kind === 'column' ? node.column : [])),
  );
  const column = table.columns.get(name);
  if (!column?.oneOf || others.length > 0 || parts.some((node) => node.kind === 'now')) return false;
  const alone = { ...table, checks: [check] };
  return [...column.oneOf, ...(column.nullable ? [null] : [])].every(
    (value) => rowFault(alone, new Map([[name, value]]), { now: 0n, dialect }) === undefined,
  );
}

function statedChecks(reader: Reader): CheckDescription[] {
  const { declared, real, name: table } = reader.source;
  const own = distinct(declared?.checks ?? [], ({ name, sql }) => [name, sql]);
  const added = (real?.checks ?? []).filter(
    (check) => !own.some((other) => other.name === check.name && restates(check.sql, other.sql, reader)),
  );
  return [
    ...own,
    ...inDatabase(
      distinct(added, ({ sql }) => sql),
      table,
    ),
  ];
}

/** The table with its checks. Those that match a column against a pattern become that column's rules. */
export function withChecks(reader: Reader): Table {
  const { source, table, dialect, findings } = reader;
  const columns = new Map<string, Column>(table.columns);
  const checks: Check[] = [];
  const warn = (place: Place | undefined, what: string): number =>
    findings.warnings.push({ place, cause: `${what}; the database has the last word` });
  for (const { name, sql, place } of statedChecks(reader)) {
    const condition = conditionIn(sql, reader);
    if (typeof condition !== 'string') {
      checks.push({ condition, text: sql, place });
      continue;
    }
    const pattern = patternRule(sql, table, dialect);
    const column = pattern && columns.get(pattern.column);
    if (column) {
      const rules = distinct([...(column.rules ?? []), pattern.rule], (rule) => rule.name);
      columns.set(column.name, { ...column, ...settle({ ...column, rules }) });
    } else {
      warn(place, `The check ${name ? `${name} ` : ''}(${sql}) is not modelled: ${condition}`);
    }
  }
  for (const name of new Set([...(source.declared?.exclusions ?? []), ...(source.real?.exclusions ?? [])])) {
    warn(table.place, `The exclusion constraint ${name} is not modelled`);
  }
  for (const column of columns.values()) columns.set(column.name, withCheckedLengths(column, checks));
  const needed = checks.filter((check) => !isImplied(check, reader));
  return { ...table, columns, checks: distinct([...table.checks, ...needed], (check) => check.condition) };
}
