import type { EntityMetadata, FindOperator } from 'typeorm';
import type { Comparison, Operator } from '../../model/expression';
import { LIMITS } from '../../model/limits';
import type { Place } from '../../model/problem';
import { isTypeormObject } from '../../typeorm/identity';
import type { ColumnMetadata } from '../entities/entities';
import { tooDeep } from '../sql/parse';
import type { JsonPath } from '../../model/json';

export type RelationMetadata = EntityMetadata['relations'][number];

/** A row that a search found, or the one that a to-one relation of such a row leads to. */
export type RowRef = { readonly name: string; readonly entity: EntityMetadata } &
  /** `position` is its place in a list, from 0. Without one it is any of the hits. */
  (
    | { readonly lookup: Lookup; readonly position?: number }
    | { readonly parent: RowRef; readonly relation: RelationMetadata; readonly place: Place }
  );

export const TOTALS = { sum: 'sum', average: 'avg', minimum: 'min', maximum: 'max' } as const;

export type TotalName = keyof typeof TOTALS;

/** What a symbol stands for. Operands are constants or `Unknown`s. */
export type ScenarioTerm =
  | { readonly kind: 'input'; readonly name: string }
  | { readonly kind: 'row'; readonly row: RowRef }
  | {
      readonly kind: 'field';
      readonly row: RowRef;
      readonly column: ColumnMetadata;
      readonly path?: JsonPath;
    }
  /** What a raw row has under a name. */
  | { readonly kind: 'selected'; readonly row: RowRef; readonly name: string }
  | { readonly kind: 'count'; readonly lookup: Lookup }
  | {
      readonly kind: 'total';
      readonly name: TotalName;
      readonly lookup: Find;
      readonly column: ColumnMetadata;
    }
  | { readonly kind: 'constant'; readonly value: unknown }
  | { readonly kind: 'now' | 'today' }
  | { readonly kind: 'arithmetic'; readonly op: Operator; readonly operands: readonly unknown[] }
  | {
      readonly kind: 'lower' | 'upper' | 'length' | 'orElse' | 'text';
      readonly operands: readonly unknown[];
    };

/** One use of a symbol or a row, inside a copy of what the scenario passed. */
export class Unknown {
  constructor(readonly term: ScenarioTerm) {}
}

export type Parameters = Readonly<Record<string, unknown>>;

/** `Brackets`, with what its callback said. */
export class Bracketed {
  constructor(
    readonly negated: boolean,
    readonly clauses: readonly Clause[],
  ) {}
}

export interface Clause {
  readonly method: 'where' | 'andWhere' | 'orWhere';
  readonly condition: string | Bracketed | object;
}

export interface Join {
  readonly method: 'innerJoin' | 'leftJoin';
  /** `alias.relation`, an entity, or SQL: a subquery, a table's name, or a name from WITH. */
  readonly target: string | EntityMetadata;
  readonly alias: string;
  readonly condition?: string;
  readonly withDeleted: boolean;
  /** The rows are loaded with their parent. */
  readonly selects?: true;
}

/** A call of any other method of a QueryBuilder. Its subqueries have become SQL. */
export interface BuilderCall {
  readonly method: string;
  readonly args: readonly unknown[];
}

interface Written {
  readonly entity: EntityMetadata;
  readonly withDeleted: boolean;
  readonly place: Place;
}

export interface Find extends Written {
  readonly form: 'find';
  readonly where: unknown;
  readonly relations?: unknown;
  /** By property, or as `resolveSet` gave it in another process. */
  readonly set?: unknown;
  readonly order?: unknown;
  readonly skip?: unknown;
  readonly take?: unknown;
}

export interface BuiltQuery extends Written {
  readonly form: 'query';
  readonly alias: string;
  readonly joins: readonly Join[];
  readonly clauses: readonly Clause[];
  readonly parameters: Parameters;
  readonly calls?: readonly BuilderCall[];
  /** It gives the rows of its select list, and no entities. */
  readonly raw?: true;
}

/** A search as it was written, without its count. */
export type Lookup = Find | BuiltQuery;

export type Condition =
  | { readonly subject: Unknown; readonly test: unknown }
  | { readonly sql: string; readonly parameters: Parameters };

export type Verb = 'one' | 'some' | 'none' | 'first';

export const COUNTS: Readonly<Record<Verb, readonly [Comparison, number]>> = {
  one: ['=', 1],
  some: ['>=', 1],
  none: ['=', 0],
  first: ['>=', 1],
};

export type Statement =
  | { readonly kind: 'search'; readonly lookup: Lookup; readonly verb: Verb }
  | { readonly kind: 'list'; readonly lookup: Lookup; readonly length: number }
  | { readonly kind: 'guard'; readonly condition: Condition; readonly holds: boolean; readonly place: Place };

/** One run of a scenario's method. */
export interface Recording {
  readonly statements: readonly Statement[];
  /** The label of each branch taken. */
  readonly branches: readonly string[];
  readonly returned: unknown;
}

export function hasCall(lookup: Lookup, ...methods: string[]): boolean {
  return lookup.form === 'query' && !!lookup.calls?.some(({ method }) => methods.includes(method));
}

/** Whether it says which of its hits comes first. */
export function isOrdered(lookup: Lookup): boolean {
  if (lookup.form === 'query')
    return hasCall(lookup, 'orderBy', 'addOrderBy', 'skip', 'offset', 'take', 'limit');
  return [lookup.order, lookup.skip, lookup.take].some((option) => option !== undefined);
}

/** Whether its count is that of the rows that its SQL returns. Otherwise it is that of the entities. */
export function countsRows(lookup: Lookup): boolean {
  return (
    (lookup.form === 'query' && !!lookup.raw) ||
    hasCall(lookup, 'groupBy', 'addGroupBy', 'having', 'distinct', 'distinctOn')
  );
}

export function isOperator(value: unknown): value is FindOperator<unknown> {
  return isTypeormObject(value, 'FindOperator', 'EqualOperator');
}

/** What the operator was called with. */
export function argumentsOf(operator: FindOperator<unknown>): readonly unknown[] {
  const { type, child, value, getSql, objectLiteralParameters } = operator;
  if (child) return [child];
  if (getSql) return [getSql('column'), ...(objectLiteralParameters ? [objectLiteralParameters] : [])];
  if (type === 'isNull') return [];
  return Array.isArray(value) && ['between', 'and', 'or'].includes(type) ? value : [value];
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * Copies arrays, plain objects and find operators. `replace` is asked first at every level, and gives
 * undefined to go on.
 */
export function copyWith(
  value: unknown,
  replace: (part: unknown) => { value: unknown } | undefined,
  depth = 0,
): unknown {
  const replaced = replace(value);
  if (replaced) return replaced.value;
  if (depth > LIMITS.expressionDepth) throw tooDeep();
  if (Array.isArray(value)) return value.map((item) => copyWith(item, replace, depth + 1));
  if (!isOperator(value) && !isPlainObject(value)) return value;
  const copy = Object.create(Object.getPrototypeOf(value) as object | null) as Record<string, unknown>;
  for (const [key, part] of Object.entries(value)) copy[key] = copyWith(part, replace, depth + 1);
  return copy;
}

/** A copy with a value in place of each `Unknown`. */
export function fillIn(value: unknown, valueOf: (unknown: Unknown) => unknown): unknown {
  return copyWith(value, (part) => (part instanceof Unknown ? { value: valueOf(part) } : undefined));
}

/** Everything inside a copy, itself included. */
export function partsOf(value: unknown): unknown[] {
  const parts: unknown[] = [];
  copyWith(value, (part) => void parts.push(part));
  return parts;
}
