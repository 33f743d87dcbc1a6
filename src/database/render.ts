import type { QueryRunner } from 'typeorm';
import { bufferOf, isBytes } from '../model/bytes';
import { sourcesOf, type Step } from '../model/case';
import { isTime, type Value, type ValueType } from '../model/domain';
import {
  aliasesOf,
  call,
  integer,
  nodes,
  scaleOf,
  typeOf,
  type Call,
  type Connective,
  type InputRef,
} from '../model/expression';
import type {
  Aggregate,
  Arithmetic,
  ColumnRef,
  Compare,
  Expr,
  Like,
  Now,
  Selected,
} from '../model/expression';
import { clockOf, formatDecimal, toPlain } from '../model/plain';
import { SqlPrinter } from '../model/printer';
import { identityOf, type Query, type Source } from '../model/query';
import { columnOf, tableOf, type Schema } from '../model/schema';
import type { FunctionName } from '../model/functions';
import { textArgument } from '../model/functions/definition';
import type { Inputs } from '../model/state';
import { syntaxOf } from '../dialects';
import type { Syntax } from '../dialects/syntax';
import type { SchemaMapping } from './mapping';
import { hasZone, timestampWriter, type Offset, type Zones } from './time-zones';

export interface RenderContext {
  readonly runner: QueryRunner;
  readonly schema: Schema;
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

/** The database has no words for a part of the step. Only the evaluator can check it. */
export class Unrenderable extends Error {}

export interface Statement {
  readonly sql: string;
  readonly parameters: readonly string[];
}

const INFIX: Partial<Record<FunctionName, string>> = { bit_and: '&', bit_or: '|' };

/** Prints one step for the database to run. Text goes in parameters. */
export class Renderer extends SqlPrinter {
  private readonly texts: string[] = [];
  private readonly syntax: Syntax;
  private readonly sources: ReadonlyMap<string, Source>;
  private format: TimestampFormat = { type: 'timestamp', offset: 0 };

  constructor(
    private readonly context: RenderContext,
    private readonly inputs: Inputs,
    step: Step,
  ) {
    super();
    this.syntax = syntaxOf(context.runner);
    this.sources = sourcesOf(step);
  }

  /** Counts the query's hits, up to `most` if that is given. */
  count(query: Query, most?: bigint): Statement {
    const isPlain = most === undefined && !this.repeats(query);
    const limit = most === undefined ? '' : ` LIMIT ${most}`;
    const rows = isPlain
      ? this.body(query)
      : `FROM (${this.select({ query, operand: integer(1) })}${limit}) found`;
    return this.statement(`SELECT COUNT(*) AS hits ${rows}`);
  }

  /** Gives 1 if the condition is true, and otherwise 0. */
  test(condition: Expr): Statement {
    return this.statement(`SELECT CASE WHEN ${this.print(condition)} THEN 1 ELSE 0 END AS hits`);
  }

  /** Parameters are numbered last, since a spelling may repeat its arguments or leave some out. */
  private statement(marked: string): Statement {
    const parameters: string[] = [];
    const sql = marked.replace(/\0(\d+)\0/g, (_, at: string) =>
      this.context.runner.connection.driver.createParameter(
        'text',
        parameters.push(this.texts[Number(at)] ?? '') - 1,
      ),
    );
    return { sql, parameters };
  }

  /** Whether several joined rows may be one hit. */
  private repeats({ from, distinct, group }: Query): boolean {
    return !!group || (distinct && from.length > 1);
  }

  /** A row for each hit, with its value as `value`. */
  private select({ query, operand }: Selected): string {
    const value = `${this.print(operand)} AS ${this.syntax.quote('value')}`;
    if (!this.repeats(query)) return `SELECT ${value} ${this.body(query)}`;
    const { aliases, values } = identityOf(query);
    const keys = aliases.flatMap((alias) => {
      const { primaryKey, columns } = tableOf(this.context.schema, this.sources.get(alias)?.table ?? '');
      return (primaryKey.length > 0 ? primaryKey : [...columns.keys()]).map(
        (column) => this.locate({ alias, column }).sql,
      );
    });
    const list = [...keys, ...values.map((each) => this.print(each))].map((key, at) => `${key} AS key${at}`);
    return `SELECT DISTINCT ${[value, ...list].join(', ')} ${this.body(query)}`;
  }

  protected override source(table: string, alias: string): string {
    return `${this.context.mapping.target(table).stored.sql} ${this.syntax.quote(alias)}`;
  }

  protected override body(query: Query): string {
    return `${query.from.length === 0 ? 'FROM (SELECT 1) one ' : ''}${super.body(query)}`;
  }

  protected override aggregate(aggregate: Aggregate): string {
    const { name, parts } = aggregate;
    const isFlag = name !== 'count' && typeOf(aggregate).kind === 'boolean';
    const over = (value: string): string => {
      if (name === 'value') return value;
      const total = `${name.toUpperCase()}(${isFlag ? this.syntax.booleanAsNumber(value) : value})`;
      return isFlag ? `${total} <> 0` : total;
    };
    const summed = parts.map((part) =>
      name === 'sum' && typeOf(part.operand).kind === 'boolean'
        ? {
            ...part,
            operand: { kind: 'arithmetic', op: '+', left: part.operand, right: integer(0) } as const,
          }
        : part,
    );
    const [first, another] = summed;
    // An aggregate of nothing but outer columns would belong to the outer query.
    const isOwn =
      first &&
      [...aliasesOf(first.operand)].every((alias) => first.query.from.some((each) => each.alias === alias));
    if (isOwn && !another && !this.repeats(first.query))
      return `(SELECT ${over(this.operand(first.operand))} ${this.body(first.query)})`;
    if (!this.syntax.correlatesDerivedTables && aliasesOf(aggregate).size > 0) throw new Unrenderable();
    const value = this.syntax.quote('value');
    const selects = summed.map((part) => `SELECT ${value} FROM (${this.select(part)}) part`);
    return `(SELECT ${over(value)} FROM (${selects.join(' UNION ALL ')}) parts)`;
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
    const { name, args } = expr;
    const [spell, infix] = [this.syntax.functions[name], INFIX[name]];
    if (name === 'stored_text' && args[0]?.kind === 'column') return this.locate(args[0]).sql;
    if (
      name.startsWith('json') &&
      nodes(expr).some((node) => node.kind === 'column' && !this.holdsJson(node))
    )
      throw new Unrenderable();
    if (!spell && !infix) return super.call(expr);
    const operands = args.map((arg) => this.operand(arg));
    const sql = spell ? spell(operands, (at) => textArgument(args, at)) : `(${operands.join(` ${infix} `)})`;
    if (sql === undefined) throw new Unrenderable();
    return sql;
  }

  /** Arrays are stored in ways of their own. */
  private holdsJson({ alias, column }: ColumnRef): boolean {
    const { domain } = columnOf(
      tableOf(this.context.schema, this.sources.get(alias)?.table ?? alias),
      column,
    );
    return domain.kind !== 'opaque' || domain.type === 'json';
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
    return `\0${this.texts.push(text) - 1}\0`;
  }

  private locate({ alias, column }: Pick<ColumnRef, 'alias' | 'column'>): TimestampFormat & { sql: string } {
    const table = this.sources.get(alias)?.table ?? alias;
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
    const timeType = type.kind === 'date' ? 'date' : hasZone(this.format.type) ? 'timestamptz' : 'timestamp';
    if (value === null) {
      return isTime(type)
        ? this.syntax.time('NULL', timeType)
        : type.kind === 'number'
          ? this.syntax.asNumber('NULL')
          : 'NULL';
    }
    if (typeof value === 'string')
      return isBytes(type) ? this.syntax.literal(bufferOf(value)) : this.bind(value);
    if (type.kind === 'boolean') return value === 0n ? 'FALSE' : 'TRUE';
    if (isTime(type)) {
      const write = timestampWriter(this.context.runner, this.format.type, offset);
      const text = type.kind === 'date' ? (toPlain(value, type) as string) : write(Number(value));
      return this.syntax.time(this.bind(text), timeType);
    }
    const digits = formatDecimal(value, scaleOf(type));
    // A guard is the application's arithmetic, which does not overflow at 32 bits.
    if (this.sources.size === 0) return this.syntax.asNumber(digits);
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
