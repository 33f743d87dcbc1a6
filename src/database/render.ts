import type { QueryRunner } from 'typeorm';
import { bufferOf, isBytes } from '../model/bytes';
import type { Search } from '../model/case';
import type { Value, ValueType } from '../model/domain';
import { call, nodes, scaleOf, typeOf, type Call, type Connective, type InputRef } from '../model/expression';
import type { Arithmetic, ColumnRef, Compare, Expr, Like, Now } from '../model/expression';
import { clockOf, formatDecimal, toPlain } from '../model/plain';
import { SqlPrinter } from '../model/printer';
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

/** Prints one step's expressions for the database to run. Text goes in parameters. */
export class Renderer extends SqlPrinter {
  readonly parameters: string[] = [];
  private readonly syntax: Syntax;
  private format: TimestampFormat = { type: 'timestamp', offset: 0 };

  constructor(
    private readonly context: RenderContext,
    private readonly inputs: Inputs,
    private readonly sources: readonly Source[] = [],
  ) {
    super();
    this.syntax = syntaxOf(context.runner);
  }

  /** Counts the search's hits, up to `most` if that is given. */
  count({ query: { distinct, where } }: Search, key: readonly string[], most?: bigint): string {
    const { quote } = this.syntax;
    const from = this.sources.map(({ table, alias, join, on }, at) => {
      const named = `${this.context.mapping.target(table).stored.sql} ${quote(alias)}`;
      return at === 0 ? named : `${join === 'left' ? 'LEFT JOIN' : 'JOIN'} ${named} ON ${this.print(on)}`;
    });
    const body = `FROM ${from.join(' ')} WHERE ${this.print(where)}`;
    const alias = this.sources[0]?.alias ?? '';
    const joined = distinct && this.sources.length > 1;
    if (!joined && most === undefined) return `SELECT COUNT(*) AS hits ${body}`;
    const list = joined
      ? `DISTINCT ${key.map((column) => this.locate({ alias, column }).sql).join(', ')}`
      : '1';
    return `SELECT COUNT(*) AS hits FROM (SELECT ${list} ${body}${most === undefined ? '' : ` LIMIT ${most}`}) found`;
  }

  protected override reference(reference: ColumnRef | InputRef): string {
    if (reference.kind === 'column') return this.column(reference);
    return this.value(this.inputs.get(reference.name) ?? null, reference.type);
  }

  /** PostgreSQL cannot tell the type of a parameter that stands alone. */
  protected override nullTested(expr: Expr): string {
    const isText = expr.kind !== 'column' && typeOf(expr).kind === 'string';
    return this.operand(isText ? call('length', [expr]) : expr);
  }

  protected override call(expr: Call): string {
    const spell = this.syntax.functions[expr.name];
    return spell ? spell(expr.args.map((arg) => this.operand(arg))) : super.call(expr);
  }

  /** IN converts its operands by other rules than `=` does. */
  protected override asList(): undefined {
    return undefined;
  }

  /** A long list is split in halves, since SQLite limits the depth of an expression. */
  protected override connective({ kind, operands }: Connective): string {
    const half = operands.length >> 1;
    const halves = [operands.slice(0, half), operands.slice(half)].map((some) => ({ kind, operands: some }));
    return super.connective({ kind, operands: operands.length > 50 ? halves : operands });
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

  protected override value(value: Value, type: ValueType, offset = this.format.offset): string {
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

  protected override clock({ type, offset, zone }: Now): string {
    const { now, zones } = this.context;
    if (zone === 'session' && type.kind === 'date')
      return this.syntax.addTime('CURRENT_DATE', `(${offset})`, 'date');
    return this.value(clockOf(type, now) + offset, type, zone && { session: zones.session, utc: 0 }[zone]);
  }

  private number(expr: Expr): string {
    return typeOf(expr).kind === 'boolean'
      ? this.syntax.booleanAsNumber(this.operand(expr))
      : this.operand(expr);
  }

  /** 25 days in milliseconds overflow 32 bits. */
  private milliseconds(span: Expr): string {
    if (span.kind !== 'arithmetic' || span.op !== '*') return this.number(span);
    return `(${this.syntax.widened(this.number(span.left))} * ${this.number(span.right)})`;
  }

  protected override arithmetic({ op, left, right }: Arithmetic): string {
    const { kind } = typeOf(left);
    if (kind === 'date' || kind === 'timestamp') {
      const [time, span] = [this.operand(left), this.milliseconds(right)];
      return this.syntax.addTime(time, op === '-' ? `(- ${span})` : span, kind);
    }
    const [a, b] = [this.number(left), this.number(right)];
    if (op === '/' || op === 'div') return this.syntax.divide(op, a, `NULLIF(${b}, 0)`);
    return `${a} ${op} ${op === '%' ? `NULLIF(${b}, 0)` : b}`;
  }

  protected override comparison(expr: Compare): string {
    const outer = this.format;
    const time = nodes(expr).find((node) => node.kind === 'column' && node.type.kind === 'timestamp');
    if (time?.kind === 'column') this.format = this.locate(time);
    const mixed = typeOf(expr.left).kind !== typeOf(expr.right).kind;
    const sides = [expr.left, expr.right].map((side) => (mixed ? this.number(side) : this.operand(side)));
    this.format = outer;
    return sides.join(` ${expr.op} `);
  }

  protected override like({ operand, pattern, escape, letterCase }: Like): string {
    const side = (expr: Expr): string =>
      letterCase === 'ignored' ? `LOWER(${this.operand(expr)})` : this.operand(expr);
    const [text, wanted] = [side(operand), side(pattern)];
    // No one spelling turns the escape character off everywhere.
    if (escape === undefined) return `${text} LIKE REPLACE(${wanted}, '!', '!!') ESCAPE '!'`;
    return `${text} LIKE ${wanted} ESCAPE ${this.bind(escape)}`;
  }
}
