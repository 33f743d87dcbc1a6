import { ignoresCase, isDeterministic, type Collation } from './collation';
import type { Value, ValueType } from './domain';
import { FUNCTIONS, type FunctionName } from './functions';
import { memo } from './memo';
import type { Mode } from './mode';
import { clausesOf, mapClauses, type Query } from './query';

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** The comparison that is true exactly where the key is false. */
export const OPPOSITES: Readonly<Record<Comparison, Comparison>> = {
  '=': '!=',
  '!=': '=',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
};

/** The comparison that says the same once its sides are swapped. */
export const MIRRORED = { '=': '=', '!=': '!=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;

/** `/` is exact unless it has a `precision`. `div` and `%` truncate toward zero. A zero divisor gives NULL. */
export type Operator = '+' | '-' | '*' | '/' | 'div' | '%';

export interface Constant {
  readonly kind: 'constant';
  readonly value: Value;
  readonly type: ValueType;
}

/** In a check or a partial unique, `alias` is the table's name. */
export interface ColumnRef {
  readonly kind: 'column';
  readonly alias: string;
  readonly column: string;
  readonly type: ValueType;
}

export interface InputRef {
  readonly kind: 'input';
  readonly name: string;
  readonly type: ValueType;
}

/**
 * The clock (for a date, the start of its day) plus `offset` milliseconds. Months and years vary in
 * length, so the true offset may be up to `slack` later.
 */
export interface Now {
  readonly kind: 'now';
  readonly type: { readonly kind: 'date' | 'timestamp' };
  readonly offset: bigint;
  readonly slack: bigint;
  /** The database reads the clock, and not the application, so fake timers do not move it. */
  readonly byDatabase?: true;
  /** The zone in which a database that has zones reads it: as NOW() does, or as UTC_TIMESTAMP(). */
  readonly zone?: 'session' | 'utc';
}

/** The decimals of a number that a database computes with, and those that its type shows. */
export interface Digits {
  readonly held: number;
  readonly shown: number;
}

/** What a database keeps of a quotient. */
export interface Precision extends Digits {
  readonly cut: 'truncated' | 'rounded';
  /** Whether a number computed from it is rounded to the decimals shown before it is compared. */
  readonly comparesShown: boolean;
}

/** The precision of a quotient in each mode. */
export type Division = (dividend: Digits, divisor: Digits, mode: Mode) => Precision;

/** Takes numbers, or a date or timestamp on the left plus or minus whole milliseconds. */
export interface Arithmetic {
  readonly kind: 'arithmetic';
  readonly op: Operator;
  readonly left: Expr;
  readonly right: Expr;
  /** For a `/` that the database computes in decimals. `quotients.ts` applies it, wherever numbers are compared. */
  readonly precision?: Division;
}

/** Both sides are strings, or both times, or both numbers or booleans. */
export interface Compare {
  readonly kind: 'compare';
  readonly op: Comparison;
  readonly left: Expr;
  readonly right: Expr;
  /** For strings, where it is not that of their common type: see `collationOf`. */
  readonly collation?: Collation;
}

/** With `letterCase: 'either'`, a state must be right whether or not the database ignores case. */
export interface Like {
  readonly kind: 'like';
  readonly operand: Expr;
  readonly pattern: Expr;
  readonly escape?: string;
  readonly letterCase: 'exact' | 'ignored' | 'either';
  readonly collation?: Collation;
}

export interface Unary {
  readonly kind: 'not' | 'isNull';
  readonly operand: Expr;
}

/** An empty `and` is true and an empty `or` false. */
export interface Connective {
  readonly kind: 'and' | 'or';
  readonly operands: readonly Expr[];
}

/** `FUNCTIONS` says what each name means. */
export interface Call {
  readonly kind: 'call';
  readonly name: FunctionName;
  readonly args: readonly Expr[];
}

/** `CASE WHEN when THEN chosen ELSE otherwise END`. */
export interface Conditional {
  readonly kind: 'case';
  readonly when: Expr;
  readonly chosen: Expr;
  readonly otherwise: Expr;
}

export interface Exists {
  readonly kind: 'exists';
  readonly query: Query;
}

/** A value for each hit of a query. */
export interface Selected {
  readonly query: Query;
  readonly operand: Expr;
}

/** Skips NULLs. Over no values `count` is 0, and the others are NULL. `value` is a scalar subquery's one value. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly name: 'count' | 'sum' | 'min' | 'max' | 'value';
  /** The parts of a UNION ALL. Mostly there is one. */
  readonly parts: readonly Selected[];
  /** What must be true for a database to have just one answer, such as an order with no ties. See `demandsOf`. */
  readonly proviso?: Expr;
}

export type Subquery = Exists | Aggregate;

/**
 * Every way of writing a condition becomes this tree, already type-checked: literals have the type
 * of what they meet, IN is an `or`, and BETWEEN an `and`. A condition is a boolean that may be NULL.
 */
export type Expr =
  | Constant
  | ColumnRef
  | InputRef
  | Now
  | Arithmetic
  | Compare
  | Like
  | Unary
  | Connective
  | Call
  | Conditional
  | Subquery;

export const BOOLEAN: ValueType = { kind: 'boolean' };
export const INTEGER: ValueType = { kind: 'number', scale: 0 };
export const TEXT: ValueType = { kind: 'string', collation: 'binary' };

export function integer(value: number | bigint): Constant {
  return { kind: 'constant', value: BigInt(value), type: INTEGER };
}

export function compare(left: Expr, op: Comparison, right: Expr): Expr {
  return { kind: 'compare', op, left, right };
}

function connect(kind: 'and' | 'or', operands: readonly Expr[]): Expr {
  const flat = operands.flatMap((operand) => (operand.kind === kind ? operand.operands : [operand]));
  return flat.length === 1 && flat[0] ? flat[0] : { kind, operands: flat };
}

export function and(operands: readonly Expr[]): Expr {
  return connect('and', operands);
}

export function or(operands: readonly Expr[]): Expr {
  return connect('or', operands);
}

export function not(operand: Expr): Expr {
  return { kind: 'not', operand };
}

export function isNull(operand: Expr): Expr {
  return { kind: 'isNull', operand };
}

export function call(name: FunctionName, args: readonly Expr[]): Call {
  return { kind: 'call', name, args };
}

export function text(value: string): Constant {
  return { kind: 'constant', value, type: TEXT };
}

export function exists(query: Query): Expr {
  return { kind: 'exists', query };
}

/** The number of hits of all the queries. */
export function countOf(queries: readonly Query[]): Aggregate {
  return {
    kind: 'aggregate',
    name: 'count',
    parts: queries.map((query) => ({ query, operand: integer(1) })),
  };
}

/** The query with only the hits that also meet the conditions. */
export function narrowed(query: Query, ...conditions: Expr[]): Query {
  return conditions.length === 0 ? query : { ...query, where: and([query.where, ...conditions]) };
}

export function isSubquery(expr: Expr): expr is Subquery {
  return expr.kind === 'exists' || expr.kind === 'aggregate';
}

export const hasSubquery: (expr: Expr) => boolean = memo(
  (expr) => isSubquery(expr) || children(expr).some(hasSubquery),
);

export function queriesOf(subquery: Subquery): Query[] {
  return subquery.kind === 'exists' ? [subquery.query] : subquery.parts.map(({ query }) => query);
}

export function isCall<Name extends FunctionName>(
  expr: Expr,
  ...names: Name[]
): expr is Call & { name: Name } {
  return expr.kind === 'call' && names.some((name) => name === expr.name);
}

/** Equal, or both NULL. */
export function same(left: Expr, right: Expr): Expr {
  return or([compare(left, '=', right), and([isNull(left), isNull(right)])]);
}

export const TRUE: Expr = and([]);
export const FALSE: Expr = or([]);

export function conjuncts(expr: Expr): readonly Expr[] {
  if (expr.kind !== 'and') return [expr];
  return expr.operands.some(({ kind }) => kind === 'and') ? expr.operands.flatMap(conjuncts) : expr.operands;
}

export function children(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case 'constant':
    case 'column':
    case 'input':
    case 'now':
      return [];
    case 'arithmetic':
    case 'compare':
      return [expr.left, expr.right];
    case 'like':
      return [expr.operand, expr.pattern];
    case 'not':
    case 'isNull':
      return [expr.operand];
    case 'and':
    case 'or':
      return expr.operands;
    case 'call':
      return expr.args;
    case 'case':
      return [expr.when, expr.chosen, expr.otherwise];
    case 'exists':
      return clausesOf(expr.query);
    case 'aggregate':
      return [
        ...expr.parts.flatMap(({ query, operand }) => [...clausesOf(query), operand]),
        ...(expr.proviso ? [expr.proviso] : []),
      ];
  }
}

/** The node with each of its `children` changed. */
export function mapChildren(expr: Expr, change: (child: Expr) => Expr): Expr {
  switch (expr.kind) {
    case 'constant':
    case 'column':
    case 'input':
    case 'now':
      return expr;
    case 'arithmetic':
    case 'compare':
      return { ...expr, left: change(expr.left), right: change(expr.right) };
    case 'like':
      return { ...expr, operand: change(expr.operand), pattern: change(expr.pattern) };
    case 'not':
    case 'isNull':
      return { ...expr, operand: change(expr.operand) };
    case 'and':
    case 'or':
      return { ...expr, operands: expr.operands.map((operand) => change(operand)) };
    case 'call':
      return { ...expr, args: expr.args.map((arg) => change(arg)) };
    case 'case':
      return {
        ...expr,
        when: change(expr.when),
        chosen: change(expr.chosen),
        otherwise: change(expr.otherwise),
      };
    case 'exists':
      return { ...expr, query: mapClauses(expr.query, (clause) => change(clause)) };
    case 'aggregate': {
      const parts = expr.parts.map(({ query, operand }) => ({
        query: mapClauses(query, (clause) => change(clause)),
        operand: change(operand),
      }));
      return { ...expr, parts, ...(expr.proviso && { proviso: change(expr.proviso) }) };
    }
  }
}

/** The expression and everything inside it, parents first. */
export function nodes(expr: Expr, found: Expr[] = []): Expr[] {
  found.push(expr);
  for (const child of children(expr)) nodes(child, found);
  return found;
}

/** Rebuilds the tree from its leaves up. */
export function rewrite(expr: Expr, change: (node: Expr) => Expr): Expr {
  return change(mapChildren(expr, (child) => rewrite(child, change)));
}

/** The queries inside the expression, at any depth. */
export function queriesIn(expr: Expr): Query[] {
  return nodes(expr).filter(isSubquery).flatMap(queriesOf);
}

/** The aliases whose rows the value depends on. Those of its own subqueries are not among them. */
export function aliasesOf(expr: Expr, found = new Set<string>()): Set<string> {
  if (expr.kind === 'column') return found.add(expr.alias);
  const inside = isSubquery(expr) ? new Set<string>() : found;
  for (const child of children(expr)) aliasesOf(child, inside);
  if (!isSubquery(expr)) return found;
  for (const { from } of queriesOf(expr)) for (const { alias } of from) inside.delete(alias);
  for (const alias of inside) found.add(alias);
  return found;
}

export function inputsOf(expr: Expr): Set<string> {
  return new Set(nodes(expr).flatMap((node) => (node.kind === 'input' ? [node.name] : [])));
}

export function scaleOf(type: ValueType): number {
  return type.kind === 'number' ? type.scale : 0;
}

/** Of several collations, one that takes the most texts for equal. */
export function loosest(collations: readonly Collation[]): Collation | undefined {
  return (
    collations.find(ignoresCase) ??
    collations.find((collation) => !isDeterministic(collation)) ??
    collations.find((collation) => collation === 'locale') ??
    collations[0]
  );
}

/** The type in which values of all these types are compared. */
export function commonType(types: readonly ValueType[]): ValueType {
  const has = (kind: ValueType['kind']): boolean => types.some((type) => type.kind === kind);
  if (has('string')) {
    const collation = loosest(types.filter((type) => type.kind === 'string').map((type) => type.collation));
    if (collation) return { kind: 'string', collation };
  }
  if (has('timestamp')) return { kind: 'timestamp' };
  if (has('date')) return { kind: 'date' };
  if (has('number')) return { kind: 'number', scale: Math.max(...types.map(scaleOf)) };
  return types[0] ?? BOOLEAN;
}

/** The scale of an exact quotient is nominal: it is computed as a fraction. */
export function typeOf(expr: Expr): ValueType {
  switch (expr.kind) {
    case 'constant':
    case 'column':
    case 'input':
    case 'now':
      return expr.type;
    case 'arithmetic': {
      const sides = [typeOf(expr.left), typeOf(expr.right)];
      if (expr.op === '*')
        return { kind: 'number', scale: sides.reduce((sum, side) => sum + scaleOf(side), 0) };
      return expr.op === 'div' ? INTEGER : commonType([...sides, INTEGER]);
    }
    case 'call': {
      const { returns } = FUNCTIONS[expr.name];
      if (returns === 'common') return commonType(expr.args.map(typeOf));
      return typeof returns === 'function' ? returns(expr.args) : returns;
    }
    case 'case':
      return commonType([typeOf(expr.chosen), typeOf(expr.otherwise)]);
    case 'aggregate': {
      const types = expr.name === 'count' ? [] : expr.parts.map(({ operand }) => typeOf(operand));
      return commonType(expr.name === 'count' || expr.name === 'sum' ? [...types, INTEGER] : types);
    }
    case 'exists':
    case 'compare':
    case 'like':
    case 'not':
    case 'isNull':
    case 'and':
    case 'or':
      return BOOLEAN;
  }
}

/** The collation under which strings are compared. Undefined if the two sides are not strings. */
export function collationOf(atom: Compare | Like): Collation | undefined {
  const types = children(atom).map(typeOf);
  const type = types.some(({ kind }) => kind === 'string') ? commonType(types) : BOOLEAN;
  return type.kind === 'string' ? (atom.collation ?? type.collation) : undefined;
}

/** The atom, comparing its strings under this collation if one is given. */
export function collated<Atom extends Compare | Like>(atom: Atom, collation: Collation | undefined): Atom {
  const own = collationOf(atom);
  return own && collation && own !== collation ? { ...atom, collation } : atom;
}

/** The condition as a program tests it, to which strings are equal only if they are identical. */
export function byCodePoint(condition: Expr): Expr {
  if (condition.kind === 'compare') return collated(condition, 'binary');
  return condition.kind === 'and' || condition.kind === 'or'
    ? { ...condition, operands: condition.operands.map(byCodePoint) }
    : condition;
}

/** The collations of the columns that the expressions take their values from. */
export function columnCollations(expressions: readonly Expr[]): Collation[] {
  return expressions.flatMap((expr): Collation[] => {
    if (expr.kind === 'column') return expr.type.kind === 'string' ? [expr.type.collation] : [];
    if (expr.kind === 'case') return columnCollations([expr.chosen, expr.otherwise]);
    return columnCollations(
      expr.kind === 'aggregate' ? expr.parts.map(({ operand }) => operand) : children(expr),
    );
  });
}
