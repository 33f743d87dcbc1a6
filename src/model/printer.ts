import { isBytes } from './bytes';
import type { Value, ValueType } from './domain';
import type { Aggregate, Arithmetic, Call, Compare, Connective, Expr, Like, Now } from './expression';
import { FUNCTIONS } from './functions';
import { relativeTime, toPlain } from './plain';
import type { Query } from './query';
import type { Reference } from './references';

export type Namer = (reference: Reference) => string;

const LONGEST_LIST = 12;

/** A value as SQL for people to read. */
export function literal(value: Value, type: ValueType): string {
  const plain = toPlain(value, type);
  if (plain === null) return 'NULL';
  if (isBytes(type)) return `X'${plain as string}'`;
  if (typeof plain === 'object') return JSON.stringify(plain);
  if (typeof plain !== 'string') return String(plain);
  return type.kind === 'number'
    ? plain.replace(/\.0*$|(\.\d*?)0+$/, '$1')
    : `'${plain.replaceAll("'", "''")}'`;
}

/** The items with commas between them. A long list ends with how many more there are. */
export function listOf(items: readonly string[]): string {
  const more = items.length - LONGEST_LIST;
  return more > 1 ? `${items.slice(0, LONGEST_LIST).join(', ')} and ${more} more` : items.join(', ');
}

const qualifiedName: Namer = (reference) =>
  reference.kind === 'column' ? `${reference.alias}.${reference.column}` : `:${reference.name}`;

/** The nodes that `print` leaves without parentheses, though they have an operator. */
const OPERATORS: ReadonlySet<Expr['kind']> = new Set(['arithmetic', 'compare', 'like', 'not', 'isNull']);

/** Prints expressions as SQL for people to read. A subclass overrides what a database needs spelled its own way. */
export class SqlPrinter {
  constructor(private readonly name: Namer = qualifiedName) {}

  /** The text can stand between ANDs as it is. */
  print(expr: Expr): string {
    switch (expr.kind) {
      case 'constant':
        return this.value(expr.value, expr.type);
      case 'column':
      case 'input':
        return this.reference(expr);
      case 'now':
        return this.clock(expr);
      case 'arithmetic':
        return this.arithmetic(expr);
      case 'compare':
        return this.comparison(expr);
      case 'like':
        return this.like(expr);
      case 'not':
        return expr.operand.kind === 'isNull'
          ? `${this.nullTested(expr.operand.operand)} IS NOT NULL`
          : `NOT ${this.operand(expr.operand)}`;
      case 'isNull':
        return `${this.nullTested(expr.operand)} IS NULL`;
      case 'and':
      case 'or':
        if (expr.operands.length === 0) return expr.kind === 'and' ? 'TRUE' : 'FALSE';
        return this.asList(expr) ?? this.connective(expr);
      case 'call':
        return this.call(expr);
      case 'case':
        return `CASE WHEN ${this.print(expr.when)} THEN ${this.print(expr.chosen)} ELSE ${this.print(expr.otherwise)} END`;
      case 'exists':
        return `EXISTS (SELECT 1 ${this.body(expr.query)})`;
      case 'aggregate':
        return this.aggregate(expr);
    }
  }

  /** FROM and WHERE. */
  protected body({ from, where }: Query): string {
    const sources = from.map(({ table, alias, join, on }, at) => {
      const named = this.source(table, alias);
      return at === 0
        ? `FROM ${named}`
        : `${join === 'left' ? 'LEFT JOIN' : 'JOIN'} ${named} ON ${this.print(on)}`;
    });
    return [...sources, `WHERE ${this.print(where)}`].join(' ');
  }

  protected source(table: string, alias: string): string {
    return table === alias ? table : `${table} ${alias}`;
  }

  protected aggregate({ name, parts }: Aggregate): string {
    const selects = parts.map(({ query, operand }) => {
      const { group } = query;
      const keys = group ? [...group.aliases, ...group.values.map((value) => this.print(value))] : [];
      return `${this.print(operand)} ${this.body(query)}${group ? ` GROUP BY ${keys.join(', ')}` : ''}`;
    });
    return `${name === 'value' ? '' : name.toUpperCase()}(SELECT ${selects.join(' UNION ALL SELECT ')})`;
  }

  /** The text can stand beside any operator. */
  protected operand(expr: Expr): string {
    const text = this.print(expr);
    return OPERATORS.has(expr.kind) || (expr.kind === 'or' && this.asList(expr)) ? `(${text})` : text;
  }

  protected value(value: Value, type: ValueType): string {
    return literal(value, type);
  }

  protected reference(reference: Reference): string {
    return this.name(reference);
  }

  protected clock({ offset, type }: Now): string {
    return relativeTime(offset).replace('now', type.kind === 'date' ? 'today' : 'now');
  }

  protected arithmetic({ op, left, right }: Arithmetic): string {
    return `${this.operand(left)} ${op === 'div' ? '/' : op} ${this.operand(right)}`;
  }

  protected comparison({ op, left, right }: Compare): string {
    const side = (expr: Expr): string => (expr.kind === 'arithmetic' ? this.print(expr) : this.operand(expr));
    return `${side(left)} ${op} ${side(right)}`;
  }

  protected like({ operand, pattern, letterCase }: Like): string {
    return `${this.operand(operand)} ${letterCase === 'ignored' ? 'ILIKE' : 'LIKE'} ${this.operand(pattern)}`;
  }

  /** What stands before IS NULL. */
  protected nullTested(expr: Expr): string {
    return this.operand(expr);
  }

  /** An OR of equalities with one left side, as the IN that it was read from. */
  protected asList({ kind, operands }: Connective): string | undefined {
    const tests = operands.flatMap((each) => (each.kind === 'compare' && each.op === '=' ? [each] : []));
    if (kind !== 'or' || tests.length < operands.length) return undefined;
    const [subject, another] = new Set(tests.map(({ left }) => this.print(left)));
    if (subject === undefined || another !== undefined) return undefined;
    return `${subject} IN (${listOf(tests.map(({ right }) => this.print(right)))})`;
  }

  protected connective({ kind, operands }: Connective): string {
    return `(${operands.map((each) => this.print(each)).join(` ${kind.toUpperCase()} `)})`;
  }

  protected call({ name, args }: Call): string {
    return `${FUNCTIONS[name].sql}(${args.map((arg) => this.print(arg)).join(', ')})`;
  }
}

/** An expression as SQL for people to read. By default a column is `alias.column`, and an input `:name`. */
export function sqlOf(expr: Expr, name?: Namer): string {
  return new SqlPrinter(name).print(expr);
}
