import type { Faker } from '@faker-js/faker';
import type { Brackets, EntityTarget, FindOperator, FindOptionsOrder, FindOptionsRelations } from 'typeorm';
import type { ObjectLiteral, OrderByCondition, SelectQueryBuilder } from 'typeorm';
import type { Operand, Row, Scalar, StandIn, Symbolic, Symbols, Test } from './symbolic';

type Related<T> = Where<T> | StandIn<T | null | undefined> | FindOperator<unknown>;

type PropertyTest<T> = [T] extends [Scalar]
  ? Test<T>
  : [T] extends [readonly (infer Item)[]]
    ? [Item] extends [Scalar]
      ? FindOperator<unknown>
      : Related<Item>
    : Related<T>;

type Conjunction<Entity> = {
  readonly [K in keyof Entity]?: Entity[K] extends (...args: never[]) => unknown
    ? never
    : PropertyTest<NonNullable<Awaited<Entity[K]>>>;
};

/** TypeORM's `where`, in which a symbol may stand for any value. An array means OR. */
export type Where<Entity> = Conjunction<Entity> | readonly Conjunction<Entity>[];

type SetValue<T> = T | ((context: { readonly faker: Faker; readonly index: number }) => T);

/** A value, or a generator of one, for any of the properties. An embedded or a JSON document may be given in part. */
type SetValues<Entity> = {
  readonly [K in keyof Entity]?: Entity[K] extends (...args: never[]) => unknown
    ? never
    : SetValue<NonNullable<Entity[K]> extends Scalar | readonly unknown[] ? Entity[K] : Partial<Entity[K]>>;
};

interface FindOptions<Entity> {
  readonly where?: Where<Entity>;
  readonly withDeleted?: boolean;
  /** Loaded with the found row, if the method returns it. They do not change which rows are hit. */
  readonly relations?: FindOptionsRelations<Entity>;
  /** Values for the row to hold. They are no condition, so they may be of any type. */
  readonly set?: SetValues<Entity>;
  /** No two rows get the same place in it. */
  readonly order?: FindOptionsOrder<Entity>;
  readonly skip?: Operand<number>;
  readonly take?: Operand<number>;
}

/** What `findBy` takes, or some of `find`'s options. */
export type Filter<Entity> = Where<Entity> | FindOptions<Entity>;

type LiteralTest = FindOperator<'' | 0>;
type LiteralTests = { readonly [property: string]: LiteralTest | LiteralTests } | readonly LiteralTests[];

/**
 * `Hint` while `T` is being inferred, and nothing afterwards. TypeScript may type `Not('draft')` without
 * knowing `T`, and then widens it to an operator on any string unless it sees literals among the expected types.
 */
type WhileInferring<T, Hint> = [T] extends [never] ? Hint : never;

type FilterOn<Entity> = NoInfer<Filter<Entity>> | WhileInferring<Entity, LiteralTests>;

/** The same for one test. No value is both an operator and a symbol, so the hint accepts nothing. */
type TestOn<T> = NoInfer<Test<NonNullable<T>>> | (LiteralTest & StandIn<never>);

/** Values for `:name` and `:...list`: constants, symbols, or arrays of them. */
export type NamedParameters = Readonly<Record<string, unknown>>;

/** An array. Up to a length of 50 it is a tuple, so that its items can be taken without a test for undefined. */
export type List<Item, Length extends number, Items extends Item[] = []> = number extends Length
  ? Item[]
  : Items['length'] extends Length
    ? Items
    : Items['length'] extends 50
      ? [...Items, ...Item[]]
      : List<Item, Length, [...Items, Item]>;

type Total = <E extends ObjectLiteral>(
  entity: EntityTarget<E>,
  property: (keyof NoInfer<E> & string) | `${string}.${string}`,
  filter?: FilterOn<E>,
) => Symbolic<number | null>;

/** Says which rows the database holds. A `label` names the branch in the names of a flow's paths. */
export interface Db {
  /** Exactly one row matches. */
  one<E extends ObjectLiteral>(entity: EntityTarget<E>, filter?: FilterOn<E>): Row<E>;
  /** At least one row matches. Gives any one of them. */
  some<E extends ObjectLiteral>(entity: EntityTarget<E>, filter?: FilterOn<E>): Row<E>;
  /** At least one row matches. Gives the first in the filter's `order`, as `findOne` would. */
  first<E extends ObjectLiteral>(entity: EntityTarget<E>, filter?: FilterOn<E>): Row<E>;
  /** `find` returns exactly so many rows. Gives them in the filter's `order`. */
  many<E extends ObjectLiteral, const Length extends number>(
    entity: EntityTarget<E>,
    filter: FilterOn<E>,
    length: Length,
  ): List<Row<E>, Length>;
  /** The sum of a column over the matching rows. As on a repository, it is null if there are none. */
  readonly sum: Total;
  readonly average: Total;
  readonly minimum: Total;
  readonly maximum: Total;
  /** No row matches. */
  none<E extends ObjectLiteral>(entity: EntityTarget<E>, filter?: FilterOn<E>): void;
  /** The number of matching rows passes the test. */
  count<E extends ObjectLiteral>(entity: EntityTarget<E>, filter: FilterOn<E>, test: Test<number>): void;
  /** The number of matching rows, for `when`, `guard` or arithmetic. */
  count<E extends ObjectLiteral>(entity: EntityTarget<E>, filter?: FilterOn<E>): Symbolic<number>;
  /** Branches a flow: exactly one row matches, or none does. */
  findOne<E extends ObjectLiteral>(
    entity: EntityTarget<E>,
    filter?: FilterOn<E>,
    label?: string,
  ): Row<E> | null;
  /** Branches a flow: some row matches, or none does. */
  exists<E extends ObjectLiteral>(entity: EntityTarget<E>, filter?: FilterOn<E>, label?: string): boolean;
  /** Starts a search in the form of `createQueryBuilder(entity, alias)`. */
  query<E extends ObjectLiteral>(entity: EntityTarget<E>, alias: string): Query<E>;
}

// oxlint-disable-next-line typescript/no-explicit-any -- as TypeORM types its subqueries
type Builder = SelectQueryBuilder<any>;
type Subquery = Builder | Pick<Query<never>, 'getQuery' | 'getParameters'>;

type Join<Self> = (
  relationEntityOrSubquery: EntityTarget<ObjectLiteral> | ((builder: Builder) => Builder),
  alias: string,
  condition?: string,
  parameters?: NamedParameters,
) => Self;

type Clause<Entity, Self> = (
  condition: string | Brackets | ((builder: Builder) => string) | Where<Entity>,
  parameters?: NamedParameters,
) => Self;

type Select<Self> = (
  selection?: string | readonly string[] | ((builder: Builder) => Builder),
  alias?: string,
) => Self;

type OrderBy<Self> = (
  sort?: string | OrderByCondition,
  order?: 'ASC' | 'DESC',
  nulls?: 'NULLS FIRST' | 'NULLS LAST',
) => Self;

/** A row of a select list. Name its type to have one for each value, as in `rawOne<{ total: number }>()`. */
type RawRow = Record<string, number>;

/**
 * A QueryBuilder that ends in one of `Db`'s verbs. Like `getCount`, it counts entities and not joined rows, unless it
 * has a GROUP BY or a DISTINCT, or has a raw ending.
 */
export interface Query<Entity> {
  readonly select: Select<this>;
  readonly addSelect: Select<this>;
  distinct(distinct?: boolean): this;
  distinctOn(columns: readonly string[]): this;
  readonly innerJoin: Join<this>;
  readonly leftJoin: Join<this>;
  readonly innerJoinAndSelect: Join<this>;
  readonly leftJoinAndSelect: Join<this>;
  readonly where: Clause<Entity, this>;
  readonly andWhere: Clause<Entity, this>;
  readonly orWhere: Clause<Entity, this>;
  whereExists(subquery: Subquery): this;
  andWhereExists(subquery: Subquery): this;
  orWhereExists(subquery: Subquery): this;
  groupBy(groupBy?: string): this;
  addGroupBy(groupBy: string): this;
  having(condition: string, parameters?: NamedParameters): this;
  andHaving(condition: string, parameters?: NamedParameters): this;
  orHaving(condition: string, parameters?: NamedParameters): this;
  readonly orderBy: OrderBy<this>;
  readonly addOrderBy: OrderBy<this>;
  skip(rows?: Operand<number>): this;
  take(rows?: Operand<number>): this;
  offset(rows?: Operand<number>): this;
  limit(rows?: Operand<number>): this;
  addCommonTableExpression(
    query: Subquery | string,
    alias: string,
    options?: Parameters<Builder['addCommonTableExpression']>[2],
  ): this;
  setParameter(name: string, value: unknown): this;
  setParameters(parameters: NamedParameters): this;
  /** As in TypeORM, it applies to the main entity and to the joins that come after it. */
  withDeleted(): this;
  /** A real QueryBuilder, whose parameters may be symbols. */
  subQuery(): Builder;
  /** Its SQL, for use inside another query. This counts as its ending. */
  getQuery(): string;
  getParameters(): NamedParameters;
  /** These make no difference to which rows exist. */
  cache(...ignored: unknown[]): this;
  comment(text: string): this;
  setLock(...ignored: unknown[]): this;
  setOnLocked(behaviour: string): this;
  maxExecutionTime(milliseconds: number): this;
  useIndex(index: string): this;
  useTransaction(enabled: boolean): this;

  one(): Row<Entity>;
  some(): Row<Entity>;
  /** For `getOne` after an `orderBy`. */
  first(): Row<Entity>;
  /** For `getMany`. */
  many<const Length extends number>(length: Length): List<Row<Entity>, Length>;
  /** For `getRawOne`. */
  rawOne<Raw = RawRow>(): Row<Raw>;
  /** For `getRawMany`. */
  rawMany<Raw = RawRow>(length: number): Row<Raw>[];
  none(): void;
  count(test: Test<number>): void;
  count(): Symbolic<number>;
  findOne(label?: string): Row<Entity> | null;
  exists(label?: string): boolean;
}

/** What a `@Case` or `@Flow` method is given to describe its path with. */
export interface Path<Input = object> {
  readonly input: Symbols<Input>;
  readonly db: Db;
  /** Requires that a symbol passes a test, or that an SQL condition on named parameters is true. */
  readonly guard: {
    <T>(value: StandIn<T>, test: TestOn<T>): void;
    (condition: string, parameters: NamedParameters): void;
  };
  /** Branches a flow on what `guard` would require. As in SQL, a comparison with NULL is not true. */
  readonly when: {
    <T>(value: StandIn<T>, test: TestOn<T>, label?: string): boolean;
    (condition: string, parameters: NamedParameters, label?: string): boolean;
  };
  /** Branches a flow once for each key or item, and gives its value. The key or the item names the path. */
  readonly each: {
    <const Item>(items: readonly Item[]): Item;
    <const Table extends Readonly<Record<string, unknown>>>(table: Table): Table[keyof Table];
  };
  /** The time at which the test runs. */
  readonly now: Symbolic<Date>;
  /** The day on which the test runs, for `date` columns. */
  readonly today: Symbolic<string & Date>;
  /** Joins text and symbols, as a template string would: ``Like(text`%${input.query}%`)``. */
  readonly text: (strings: TemplateStringsArray, ...values: Operand<string>[]) => Symbolic<string>;
  /** A known value as a symbol: `constant(100).minus(input.used)`, `Between(constant(1), input.last)`. */
  readonly constant: {
    (value: number): Symbolic<number>;
    <T extends Scalar>(value: T): Symbolic<T extends string ? string : T>;
  };
}
