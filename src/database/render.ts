import type { QueryRunner } from 'typeorm';
import { bufferOf, isBytes } from '../model/bytes';
import type { Search } from '../model/case';
import type { Value, ValueType } from '../model/domain';
import { nodes, scaleOf, typeOf, type Call } from '../model/expression';
import type { Arithmetic, ColumnRef, Compare, Expr, Like, Now } from '../model/expression';
import { clockOf, formatDecimal, toPlain } from '../model/plain';
import type { Source } from '../model/query';
import type { Inputs } from '../model/state';
import { syntaxOf } from '../dialects';
import type { Syntax } from '../dialects/syntax';
import type { SchemaMapping } from './mapping';
import { hasZone, timestampWriter, type Offset, type Zones } from './time-zones';

export interface RenderContext {
  readonly runner: QueryRunner;
  readonly mapping: SchemaMapping;
  readonly zones: Zones;
  /** When the state's times were resolved. */
  readonly now: bigint;
}

/** The timestamp column that values are compared with decides how they are written. */
interface TimestampFormat {
  readonly type: string;
  readonly offset: Offset;
}

/** Turns one step's expressions into SQL. Text goes in parameters. */
export class Renderer {
  readonly parameters: string[] = [];
  private readonly syntax: Syntax;
  private format: TimestampFormat = { type: 'timestamp', offset: 0 };

  constructor(
    private readonly context: RenderContext,
    private readonly inputs: Inputs,
    private readonly sources: readonly Source[] = [],
  ) {
    this.syntax = syntaxOf(context.runner);
  }

  /** Counts the search's hits, up to `most` if that is given. */
  count({ query: { distinct, where } }: Search, key: readonly string[], most?: bigint): string {
    const { quote } = this.syntax;
    const from = this.sources.map(({ table, alias, join, on }, at) => {
      const named = `${this.context.mapping.target(table).stored.sql} ${quote(alias)}`;
      return at === 0 ? named : `${join === 'left' ? 'LEFT JOIN' : 'JOIN'} ${named} ON ${this.sql(on)}`;
    });
    const body = `FROM ${from.join(' ')} WHERE ${this.sql(where)}`;
    const alias = this.sources[0]?.alias ?? '';
    const joined = distinct && this.sources.length > 1;
    if (!joined && most === undefined) return `SELECT COUNT(*) AS hits ${body}`;
    const list = joined
      ? `DISTINCT ${key.map((column) => this.locate({ alias, column }).sql).join(', ')}`
      : '1';
    return `SELECT COUNT(*) AS hits FROM (SELECT ${list} ${body}${most === undefined ? '' : ` LIMIT ${most}`}) found`;
  }

  sql(expr: Expr): string {
    switch (expr.kind) {
      case 'constant':
        return this.value(expr.value, expr.type);
      case 'input':
        return this.value(this.inputs.get(expr.name) ?? null, expr.type);
      case 'column':
        return this.column(expr);
      case 'now':
        return this.clock(expr);
      case 'arithmetic':
        return this.arithmetic(expr);
      case 'compare':
        return this.comparison(expr);
      case 'like':
        return this.like(expr);
      case 'not':
        return `(NOT ${this.sql(expr.operand)})`;
      case 'isNull': {
        // PostgreSQL cannot tell the type of a parameter that stands alone.
        const { operand } = expr;
        const isText = operand.kind !== 'column' && typeOf(operand).kind === 'string';
        return `(${isText ? this.syntax.length(this.sql(operand)) : this.sql(operand)} IS NULL)`;
      }
      case 'and':
      case 'or':
        return this.connect(expr.kind, expr.operands);
      case 'call':
        return this.call(expr);
    }
  }

  private call({ name, args }: Call): string {
    const parts = args.map((each) => this.sql(each));
    if (name === 'concat') return this.syntax.concat(parts);
    if (name === 'length') return this.syntax.length(parts.join());
    return `${name.toUpperCase()}(${parts.join(', ')}${name === 'coalesce' ? ', NULL' : ''})`;
  }

  /** A long list is split in halves, since SQLite limits the depth of an expression. */
  private connect(kind: 'and' | 'or', operands: readonly Expr[]): string {
    if (operands.length === 0) return kind === 'and' ? 'TRUE' : 'FALSE';
    const half = operands.length >> 1;
    const parts =
      operands.length > 50
        ? [operands.slice(0, half), operands.slice(half)].map((some) => this.connect(kind, some))
        : operands.map((each) => this.sql(each));
    return `(${parts.join(` ${kind.toUpperCase()} `)})`;
  }

  private bind(text: string): string {
    return this.context.runner.connection.driver.createParameter('text', this.parameters.push(text) - 1);
  }

  private locate({ alias, column }: Pick<ColumnRef, 'alias' | 'column'>): TimestampFormat & { sql: string } {
    const table = this.sources.find((source) => source.alias === alias)?.table ?? alias;
    const stored = this.context.mapping.target(table).named.get(column)?.stored;
    const sql = `${this.syntax.quote(alias)}.${this.syntax.quote(stored?.name ?? column)}`;
    return { sql, type: stored?.typeName ?? '', offset: this.context.zones.offsetOf(table, column) };
  }

  private column(column: ColumnRef): string {
    const { sql, type } = this.locate(column);
    const { kind } = column.type;
    if (kind === 'number' && /enum$|char|text$/.test(type)) return this.syntax.asNumber(sql);
    return kind === 'boolean' || kind === 'string' ? this.syntax.asKind(sql, kind, type) : sql;
  }

  private value(value: Value, type: ValueType, offset = this.format.offset): string {
    const isTime = type.kind === 'date' || type.kind === 'timestamp';
    const timeType = type.kind === 'date' ? 'date' : hasZone(this.format.type) ? 'timestamptz' : 'timestamp';
    if (value === null) {
      return isTime
        ? this.syntax.time('NULL', timeType)
        : type.kind === 'number'
          ? this.syntax.asNumber('NULL')
          : 'NULL';
    }
    if (typeof value === 'string')
      return isBytes(type) ? this.syntax.literal(bufferOf(value)) : this.bind(value);
    if (type.kind === 'boolean') return value === 0n ? 'FALSE' : 'TRUE';
    if (isTime) {
      const write = timestampWriter(this.context.runner, this.format.type, offset);
      const text = type.kind === 'date' ? (toPlain(value, type) as string) : write(Number(value));
      return this.syntax.time(this.bind(text), timeType);
    }
    const digits = formatDecimal(value, scaleOf(type));
    // A guard is the application's arithmetic, which does not overflow at 32 bits.
    if (this.sources.length === 0) return this.syntax.asNumber(digits);
    return value < 0n ? `(${digits})` : digits;
  }

  private clock({ type, offset, zone }: Now): string {
    const { now, zones } = this.context;
    if (zone === 'session' && type.kind === 'date')
      return this.syntax.addTime('CURRENT_DATE', `(${offset})`, 'date');
    return this.value(clockOf(type, now) + offset, type, zone && { session: zones.session, utc: 0 }[zone]);
  }

  private number(expr: Expr): string {
    return typeOf(expr).kind === 'boolean' ? this.syntax.booleanAsNumber(this.sql(expr)) : this.sql(expr);
  }

  /** 25 days in milliseconds overflow 32 bits. */
  private milliseconds(span: Expr): string {
    if (span.kind !== 'arithmetic' || span.op !== '*') return this.number(span);
    return `(${this.syntax.widened(this.number(span.left))} * ${this.number(span.right)})`;
  }

  private arithmetic({ op, left, right }: Arithmetic): string {
    const { kind } = typeOf(left);
    if (kind === 'date' || kind === 'timestamp') {
      const [time, span] = [this.sql(left), this.milliseconds(right)];
      return this.syntax.addTime(time, op === '-' ? `(- ${span})` : span, kind);
    }
    const [a, b] = [this.number(left), this.number(right)];
    if (op === '/' || op === 'div') return this.syntax.divide(op, a, `NULLIF(${b}, 0)`);
    return `(${a} ${op} ${op === '%' ? `NULLIF(${b}, 0)` : b})`;
  }

  private comparison(expr: Compare): string {
    const outer = this.format;
    const time = nodes(expr).find((node) => node.kind === 'column' && node.type.kind === 'timestamp');
    if (time?.kind === 'column') this.format = this.locate(time);
    const mixed = typeOf(expr.left).kind !== typeOf(expr.right).kind;
    const sides = [expr.left, expr.right].map((side) => (mixed ? this.number(side) : this.sql(side)));
    this.format = outer;
    return `(${sides.join(` ${expr.op} `)})`;
  }

  private like({ operand, pattern, escape, letterCase }: Like): string {
    const side = (expr: Expr): string =>
      letterCase === 'ignored' ? `LOWER(${this.sql(expr)})` : this.sql(expr);
    const [text, wanted] = [side(operand), side(pattern)];
    // No one spelling turns the escape character off everywhere.
    if (escape === undefined) return `(${text} LIKE REPLACE(${wanted}, '!', '!!') ESCAPE '!')`;
    return `(${text} LIKE ${wanted} ESCAPE ${this.bind(escape)})`;
  }
}
