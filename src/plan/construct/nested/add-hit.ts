import { IS_TRUE, NOT_TRUE } from '../../../analyze/truth-set';
import { countHits, indexOn, scopeOn, type StateScope } from '../../../model/evaluate/hits';
import {
  aliasesOf,
  and,
  conjuncts,
  exists,
  hasSubquery,
  not,
  or,
  same,
  isNull,
} from '../../../model/expression';
import type { Expr } from '../../../model/expression';
import { determinedBy, filtersOf, isToOne, withoutIdleJoins } from '../../../model/joins';
import { memo } from '../../../model/memo';
import { identityOf, selectFrom, type Query, type Source } from '../../../model/query';
import { equalitiesIn, referencesIn, type Equality } from '../../../model/references';
import { tableOf, type Schema } from '../../../model/schema';
import { rowsOf, type Row } from '../../../model/state';
import { certainSources } from '../../presolve/witnesses';
import type { Constraint } from '../partial-state';
import { isMet, type BoundCondition, type Repair } from '../repairs';
import { constantFor, hitsIn, once, valueOn, type RowsByAlias, type RepairContext } from './hits';

/** The rows of a table that are tried for one source, where a new row is an alternative and where it is not. */
const [MOST_CANDIDATES, MOST_WITHOUT_NEW] = [3, 6];
/** The groups that a new one is told to differ from. The count shows whether it differs from the others. */
const MOST_GROUPS = 30;

const countedSources = memo((_query: Query): { source?: Source | null } => ({}));

/** A source of whose rows each is in one hit at most. */
export function countedSource(query: Query, schema: Schema): Source | undefined {
  const { from } = query;
  const { aliases, values } = identityOf(query);
  const needed = [...aliases, ...aliasesOf(and(values))].filter((alias) =>
    from.some((each) => each.alias === alias),
  );
  const decides = ({ alias }: Source): boolean => {
    const fixed = determinedBy(alias, from, filtersOf(query), schema);
    return needed.every((each) => fixed.has(each));
  };
  const known = countedSources(query);
  known.source ??= from.find(decides) ?? null;
  return known.source ?? undefined;
}

/** The column of the alias and what the condition equates it with. A NULL on both sides may be allowed too. */
function equated(condition: Expr, alias: string): Equality[] {
  const [atom = condition, nulls, more] = condition.kind === 'or' ? condition.operands : [];
  return equalitiesIn(more || (nulls && nulls.kind !== 'and') ? [] : [atom]).filter(
    ({ column, value }) => column.alias === alias && !aliasesOf(value).has(alias) && !hasSubquery(value),
  );
}

/**
 * Gives a query one more hit. It picks a row for one source after another, and takes on as obligations the conditions
 * that can be tested by then. The search repairs those as it does any constraint, and comes back here if it cannot.
 */
export class HitMaker {
  private readonly known: readonly RowsByAlias[];
  private readonly conditions: readonly Expr[];
  private readonly certain: ReadonlySet<string>;
  /** The aliases that some condition reads. */
  private readonly read: ReadonlySet<string>;

  constructor(
    private readonly context: RepairContext,
    private readonly query: Query,
    private readonly outer: BoundCondition,
    private readonly scope: StateScope,
    /** What else the hit must meet. */
    private readonly more: readonly BoundCondition[] = [],
  ) {
    this.known = hitsIn(query, scope);
    const certain = certainSources(query);
    this.certain = new Set(certain.map(({ alias }) => alias));
    this.conditions = [...certain.map(({ on }) => on), query.where, ...this.unlikeKnownGroups()].flatMap(
      conjuncts,
    );
    const others = [...(query.group?.values ?? []), ...more.map(({ condition }) => condition)];
    this.read = new Set(withoutIdleJoins(query, others).from.map(({ alias }) => alias));
  }

  /** Ways to start. */
  repairs(): Iterable<Repair> {
    return this.choices(0, this.outer.rows, this.conditions);
  }

  private unlikeKnownGroups(): Expr[] {
    const { aliases, values } = identityOf(this.query);
    if (aliases.length > 0 || values.length === 0) return [];
    const differs = (value: Expr, rows: RowsByAlias): Expr => {
      const known = constantFor(value, valueOn(value, this.scope, rows));
      return known.value === null ? not(isNull(value)) : or([not(same(value, known)), isNull(value)]);
    };
    const unlike = this.known
      .slice(-MOST_GROUPS)
      .map((rows) => or(values.map((value) => differs(value, rows))));
    // As one condition, since a value that is narrowed against one group at a time takes a repair for each.
    return unlike.length > 0 ? [not(not(and(unlike)))] : [];
  }

  private bound(condition: Expr, rows: RowsByAlias): BoundCondition {
    return { ...this.outer, condition, outcome: IS_TRUE, rows };
  }

  /** The obligations that remain once the sources before `at` have rows. */
  private rest(at: number, rows: RowsByAlias, open: readonly Expr[]): Constraint[] {
    const { state, obligation } = this.context;
    if (at < this.query.from.length) {
      const choice = { isMade: false };
      const made =
        (repair: Repair): Repair =>
        () => {
          state.trail.assign(choice, 'isMade', true);
          return repair();
        };
      const repairs = (): Repair[] => Array.from(this.choices(at, rows, open), made);
      return [{ watches: [], isNested: true, holds: () => choice.isMade, repairs }];
    }
    const { tuple, rows: outerRows } = this.outer;
    // A left join's first partner takes the place of its row of NULLs. That adds no hit, but a sum gains a value.
    const replaces = (hit: RowsByAlias): boolean => {
      const differing = this.query.from.filter(({ alias }) => hit.get(alias) !== rows.get(alias));
      return this.more.length > 0 && differing.length > 0 && differing.every(({ alias }) => !hit.get(alias));
    };
    const hasGrown = (): boolean =>
      countHits(this.query, scopeOn(state.rows, tuple.values, this.scope.reading, outerRows)) >
      this.known.length - Number(this.known.some(replaces));
    return [
      ...open.map((condition) => obligation(this.bound(condition, rows))),
      ...this.more.map((bound) => once(obligation({ ...bound, rows }), state)),
      once({ watches: [], isNested: true, holds: hasGrown, repairs: () => [] }, state),
    ];
  }

  private *choices(at: number, rows: RowsByAlias, open: readonly Expr[]): Generator<Repair> {
    const { state, schema, obligation } = this.context;
    const { from } = this.query;
    const source = from[at];
    if (!source) return yield () => state.oblige(this.rest(at, rows, open));
    const { alias, on } = source;
    const isOptional = !this.certain.has(alias);
    const later = new Set(from.slice(at + 1).map((each) => each.alias));
    const isReady = (condition: Expr): boolean => ![...aliasesOf(condition)].some((each) => later.has(each));
    const ready = open.filter(isReady);
    const [now, waiting] = [
      ready.filter((each) => !hasSubquery(each)),
      open.filter((each) => !isReady(each) || hasSubquery(each)),
    ];
    const taking = (row: Row | undefined, also: (rows: RowsByAlias) => BoundCondition[]): boolean => {
      const next = new Map(rows).set(alias, row);
      const conditions = [...also(next), ...now.map((condition) => this.bound(condition, next))];
      return state.oblige([...conditions.map(obligation), ...this.rest(at + 1, next, waiting)]);
    };
    const joining = isOptional ? conjuncts(on) : [];
    const matched = (row: Row | undefined): boolean =>
      !!row && taking(row, (next) => joining.map((condition) => this.bound(condition, next)));

    const withRows = this.withRows(source, rows, [...joining, ...ready], matched);
    if (!isOptional) return yield* withRows;
    if (!this.read.has(alias)) {
      yield () => taking(undefined, () => []);
      const earlier = new Set(from.slice(0, at).map((each) => each.alias));
      return yield* isToOne(source, [], earlier, schema) ? [] : withRows;
    }
    const partner = exists(selectFrom(source.table, on, alias));
    const unmatched: Repair = () =>
      taking(undefined, (next) => [{ ...this.bound(partner, next), outcome: NOT_TRUE }]);
    const withNulls = new Map(rows).set(alias, undefined);
    const suitsNulls = [...now.map((each) => this.bound(each, withNulls)), ...this.more].every(
      (each) => !isAboutOnly(each.condition, alias) || isMet({ ...each, rows: withNulls }, state),
    );
    yield* suitsNulls ? state.variation.order([unmatched, ...withRows]) : withRows;
  }

  /** The table's rows that fail the fewest conditions, and a new one. */
  private withRows(
    source: Source,
    rows: RowsByAlias,
    conditions: readonly Expr[],
    take: (row?: Row) => boolean,
  ): Repair[] {
    const { state, schema } = this.context;
    const { alias } = source;
    const table = tableOf(schema, source.table);
    const isCounted = countedSource(this.query, schema) === source;
    const taken = new Set(isCounted ? this.known.map((hit) => hit.get(alias)) : []);
    const next = new Map(rows);
    const ranked = rowsOf(state.rows, table.name)
      .filter((row) => !taken.has(row))
      .map((row) => {
        next.set(alias, row);
        const unmet = conditions.filter((each) => !isMet(this.bound(each, next), state));
        const tuple = state.tuples.get(row);
        const isStuck = !tuple && unmet.some((each) => isAboutOnly(each, alias));
        return { row, unmet: isStuck ? Infinity : unmet.length, claims: tuple?.claims ?? 0 };
      })
      .filter(({ unmet }) => unmet < Infinity)
      .sort((a, b) => a.unmet - b.unmet || a.claims - b.claims);
    const mayAdd = this.context.mayAddRow(table) && state.hitRows < state.variation.mostHitRows;
    const existing = state.variation
      .order(ranked)
      .slice(0, mayAdd ? MOST_CANDIDATES : MOST_WITHOUT_NEW)
      .map(
        ({ row }): Repair =>
          () =>
            take(row),
      );
    if (!mayAdd) return existing;
    const added: Repair = () => take(this.newRow(source, rows, conditions));
    // A join's other side is mostly decided by then, and a new row there would only move it.
    const isDecided = !isCounted && ranked[0]?.unmet === 0 && conditions.length > 0;
    return state.variation.prefersNewRows && !isDecided ? [added, ...existing] : [...existing, added];
  }

  /** It starts with the values that the conditions equate its columns with, and may start with parents of its own. */
  private newRow(
    { table: name, alias }: Source,
    rows: RowsByAlias,
    conditions: readonly Expr[],
  ): Row | undefined {
    const { state, schema, addRow } = this.context;
    const table = tableOf(schema, name);
    const row = addRow(table);
    state.trail.assign(state, 'hitRows', state.hitRows + 1);
    const scope = scopeOn(state.rows, this.outer.tuple.values, this.scope.reading, rows);
    const equalities = conditions.flatMap((each) => equated(each, alias));
    for (const cell of (row && state.tuples.get(row)?.cells.values()) ?? []) {
      const { column: own, value: other } =
        equalities.find(({ column }) => column.column === cell.name) ?? {};
      const key = table.foreignKeys.find(({ columns }) => columns.join() === cell.name);
      const isOpen = other ? this.isFree(other) : this.setsApart(alias, cell.name);
      const parent = key && isOpen && state.variation.prefersNewRows && addRow(tableOf(schema, key.table));
      const value = parent
        ? parent.get(key.references[0] ?? '')
        : own && other && constantFor(own, valueOn(other, scope)).value;
      if (value === undefined || !cell.set.has(value)) continue;
      if (!cell.isKey || !indexOn(rowsOf(state.rows, name), cell.name).has(value))
        state.assign(cell.variable, value);
    }
    return row;
  }

  /** Whether it is an input that nothing has decided yet. */
  private isFree(value: Expr): boolean {
    const variable = value.kind === 'input' && this.outer.tuple.cells.get(value.name)?.variable;
    return (
      !!variable &&
      variable.cells.length === 1 &&
      !this.context.state.narrowed.has(variable) &&
      this.known.length === 0
    );
  }

  /** Whether the column tells which group or partition a hit is in. */
  private setsApart(alias: string, column: string): boolean {
    const deciding = [...this.conditions.filter(hasSubquery), ...(this.query.group?.values ?? [])];
    return deciding
      .flatMap(referencesIn)
      .some(
        (reference) =>
          reference.kind === 'column' && reference.alias === alias && reference.column === column,
      );
  }
}

/** Whether only that alias's row can change the condition's value. */
function isAboutOnly(condition: Expr, alias: string): boolean {
  return (
    !hasSubquery(condition) &&
    referencesIn(condition).every((reference) => reference.kind === 'column' && reference.alias === alias)
  );
}
