import { dialectNamed } from '../../support/dialects';
import { DAY, type Domain } from '../../../src/model/domain';
import { evaluatorOf } from '../../../src/model/evaluate/expression';
import { children, type Expr } from '../../../src/model/expression';
import { formatDecimal, toPlain } from '../../../src/model/plain';
import type { Table } from '../../../src/model/schema';
import type { DialectName } from '../../../src/model/semantics';
import { findColumn, readCondition } from '../../../src/read/sql';
import { literal } from '../../../src/read/typing';
import { sqlOf } from '../../../src/model/printer';

const int: Domain = { kind: 'number', scale: 0, min: 0n, max: 99n };
const text: Domain = { kind: 'string', minLength: 0, maxLength: 9, collation: 'binary' };

export function tableWith(name: string, domains: Record<string, Domain>): Table {
  const columns = Object.entries(domains).map(
    ([column, domain]) => [column, { name: column, domain, nullable: column !== 'id' }] as const,
  );
  return { name, columns: new Map(columns), primaryKey: ['id'], uniques: [], foreignKeys: [], checks: [] };
}

export const USER = tableWith('user', {
  id: int,
  a: int,
  b: int,
  order: int,
  group: int,
  end: int,
  userId: int,
  userid: int,
  teamId: int,
  name: text,
  nick: { ...text, collation: 'ai_ci' },
  role: { ...text, enumerated: true },
  price: { ...int, scale: 2, decimal: true },
  whole: { ...int, decimal: true },
  active: { kind: 'boolean' },
  born: { kind: 'date', min: 0n, max: DAY, step: DAY },
  seen: { kind: 'timestamp', min: 0n, max: DAY, step: 1n },
  data: { kind: 'opaque', type: 'json' },
});

/** The tree as short text, with every operator in parentheses. */
export function show(expr: Expr): string {
  switch (expr.kind) {
    case 'constant':
      if (typeof expr.value === 'string') return `'${expr.value}'`;
      return expr.type.kind === 'number' && expr.value !== null
        ? formatDecimal(expr.value, expr.type.scale)
        : JSON.stringify(toPlain(expr.value, expr.type)).replaceAll('"', '');
    case 'column':
      return expr.alias === 'user' ? expr.column : `${expr.alias}.${expr.column}`;
    case 'input':
      return `:${expr.name}`;
    case 'now': {
      const days = [expr.offset, ...(expr.slack ? [expr.offset + expr.slack] : [])].map(
        (each) => Number(each) / Number(DAY),
      );
      return `${expr.type.kind === 'date' ? 'today' : 'now'}(${days.join('..')})`;
    }
    case 'arithmetic':
    case 'compare':
      return `(${show(expr.left)} ${expr.op} ${show(expr.right)})`;
    case 'like':
      return `like(${[show(expr.operand), show(expr.pattern), expr.letterCase, expr.escape].filter(Boolean).join(', ')})`;
    case 'call':
      return `${expr.name === 'octet_length' ? 'bytes' : expr.name}(${expr.args.map(show).join(', ')})`;
    case 'case':
    case 'exists':
    case 'aggregate':
      return sqlOf(expr);
    case 'and':
    case 'or':
    case 'not':
    case 'isNull':
      return `${expr.kind}(${children(expr).map(show).join(', ')})`;
  }
}

export function read(sql: string, dialect?: DialectName, parameters: Record<string, unknown> = {}) {
  return readCondition(sql, {
    dialect: dialectNamed(dialect),
    place: { file: 'a.ts', line: 3 },
    column: (path) => findColumn(path, new Map([['user', USER]])),
    parameter: (name) => {
      const value = parameters[name];
      return Array.isArray(value) ? value.map(literal) : literal(value);
    },
  });
}

/** True, false or null. */
export function truthOf(sql: string, dialect?: DialectName) {
  const result = evaluatorOf(read(sql, dialect))({
    rows: new Map(),
    inputs: new Map(),
    reading: { now: 0n, dialect: dialectNamed(dialect), mode: 'strict' },
  });
  return result === null ? null : result === 1n;
}
