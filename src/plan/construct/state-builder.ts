import type { Part, ProblemContext } from '../../minizinc/state-problem';
import { expressionsOf, type Step } from '../../model/case';
import { integer, nodes } from '../../model/expression';
import type { Value } from '../../model/domain';
import { referencesIn } from '../../model/references';
import { columnOf, isKeyColumn, keysOf, tableOf, type Table } from '../../model/schema';
import { isExisting, rowsOf, type Row, type State } from '../../model/state';
import type { Presolver } from '../presolve/presolve';
import { groupBy, memo } from '../../model/memo';
import { type Tableau, type TableauRow } from '../presolve/tableau';
import { conditionOf, Constraints } from './constraints';
import { PartialState, type Tuple } from './partial-state';
import { ancestorsOf, reference } from './references';
import { replacing } from './nested/hits';
import { NestedRepairs } from './nested/repairs';
import { NESTED_REPAIRS, settle } from './settle';
import { Variation } from './variation';
import { rankRows } from './row-choice';
import type { Trail } from './trail';
import { addCell, cellOf, usedIn } from './variables';
import { wantedCount } from '../counts';

/** What the states of one construction share. */
export interface ConstructionContext extends ProblemContext {
  readonly presolver: Presolver;
  readonly trail: Trail;
  /** Rows and repairs tried so far. Limits count these and not time, so that a plan is the same on any machine. */
  steps: number;
  readonly isOutOfTime: () => boolean;
}

/** A tableau on a state: the values of its placeholders, and the row that stands for each of its rows. */
export interface Embedding {
  readonly tableau: Tableau;
  readonly tuple: Tuple;
  readonly rows: readonly Row[];
}

/** The choices that may fail in one embedding. */
const MOST_FAILURES = 60;

/** The variations that are tried for a goal with nested steps, alone and beside others, and for a plain one beside such a goal. */
const TRIES = { alone: 16, shared: 4, plain: 2 };

/** Beside other goals, no new variation starts after this many steps. Nearly all that succeed there take fewer. */
export const SHARED_STEPS = 600;

/** A sum is met last, since any amount can make up for the others. Before it comes what asks the most of its rows. */
function urgencyOf(step: Step): number {
  const all = expressionsOf(step).flatMap((expr) => nodes(expr));
  if (all.some((node) => node.kind === 'aggregate' && node.name === 'sum')) return -2;
  return step.kind === 'guard' || step.isProviso || !wantedCount(step)
    ? -1
    : step.query.group
      ? 0
      : all.length;
}

/** The inputs that a step compares with a number of rows, as it does a page's number and size. */
const sizesIn = memo((step: Step): string[] => {
  let hasCount = false;
  const rest = replacing(conditionOf(step), (subquery) => {
    hasCount ||= subquery.kind === 'aggregate' && subquery.name === 'count';
    return integer(0);
  });
  return hasCount
    ? referencesIn(rest).flatMap((reference) => (reference.kind === 'input' ? reference.name : []))
    : [];
});

const newTuple = (table?: Table): Tuple => ({
  table,
  values: new Map(),
  cells: new Map(),
  constraints: [],
  claims: 0,
});

/** Embeds tableaux in one state. Each method leaves all constraints holding, or changes nothing. */
export class StateBuilder {
  readonly state: PartialState;
  private readonly constraints: Constraints;
  private readonly hasEmptyBase: boolean;
  /** The most rows that the state may have added to it, for the change under way. */
  private rowLimit = 0;
  /** The step at which the change under way gives up. */
  private lastStep = Infinity;

  constructor(
    base: State,
    private readonly context: ConstructionContext,
  ) {
    this.state = new PartialState(base, context.trail, context.presolver.stateSets);
    this.hasEmptyBase = [...base.values()].every(
      (rows) => rows.length === 0 || isExisting(rows.at(-1) as Row),
    );
    const nestedRepairs = new NestedRepairs({
      state: this.state,
      schema: context.schema,
      mayAddRow: (table) => this.mayAddRow(table),
      addRow: (table) => this.addRow(table),
    });
    this.constraints = new Constraints(this.state, context.setting, nestedRepairs);
  }

  /** The number of rows added. */
  get size(): number {
    return this.state.tuples.size;
  }

  /** Whether it has no rows but the database's own. */
  private get isEmpty(): boolean {
    return this.size === 0 && this.hasEmptyBase;
  }

  /** Keeps new rows from breaking steps that hold on the base. They must have no inputs. */
  protect(steps: readonly Step[]): void {
    const tuple = newTuple();
    tuple.constraints.push(...steps.map((step) => this.constraints.held(step, tuple)));
    this.state.add(tuple);
    this.state.takeWoken();
  }

  /** Makes the steps hold, by the first of their tableaux that fits. It gives up after about `mostSteps` steps of search. */
  embed(part: Part, mostNewRows: number, mostSteps = Infinity): Embedding | undefined {
    this.lastStep = this.context.steps + mostSteps;
    const tableaux = this.context.presolver.tableauxOf(part);
    const tries = mostNewRows > 0 ? this.triesFor(tableaux) : 1;
    const lastStart = this.isEmpty ? Infinity : this.context.steps + SHARED_STEPS;
    let embedding: Embedding | undefined;
    for (let tried = 0; !embedding && tried < tries && this.mayGoOn(); tried++) {
      if (this.context.steps > lastStart) break;
      this.state.variation = new Variation(tried);
      for (const tableau of tableaux) embedding ??= this.embedTableau(tableau, mostNewRows);
    }
    this.state.variation = new Variation(0);
    return embedding;
  }

  private mayGoOn(step = this.context.steps): boolean {
    return step < this.lastStep && !this.context.isOutOfTime();
  }

  private triesFor(tableaux: readonly Tableau[]): number {
    if (tableaux.some(({ nested }) => nested.length > 0)) return this.isEmpty ? TRIES.alone : TRIES.shared;
    return tableaux.some(({ rows }) => rows.some(({ table }) => this.state.isWatchedByNested(table)))
      ? TRIES.plain
      : 1;
  }

  /** Finds a row for each of the tableau's by depth-first search: an existing one if possible, or else a new one. */
  private embedTableau(tableau: Tableau, mostNewRows: number): Embedding | undefined {
    const { context, state } = this;
    const empty = tableau.rows.filter(({ table }) => rowsOf(state.rows, table.name).length === 0);
    if (new Set(empty.map(({ table }) => table)).size > mostNewRows) return undefined;
    this.rowLimit = this.size + mostNewRows;
    const tuple = newTuple();
    const chosen: Row[] = [];
    let failures = 0;
    /** `passed` holds, for each count, the rows that it has taken or tried. The order of its hits makes no difference. */
    const embedFrom = (at: number, passed: ReadonlyMap<object, ReadonlySet<Row>>): boolean => {
      const wanted = tableau.rows[at];
      if (!wanted) {
        const isMet = tableau.nested.length === 0 || this.meet(tableau.nested, tuple);
        if (!isMet) failures += MOST_FAILURES / 2;
        return isMet;
      }
      const tried = new Map(passed);
      const isPassed = (row: Row): boolean => wanted.counts.some((count) => passed.get(count)?.has(row));
      const canAdd = this.mayAddRow(wanted.table);
      const take = (existing?: Row): boolean =>
        this.mayGoOn() &&
        context.trail.attempt(() => {
          let row = existing;
          const before = context.steps;
          const isTaken = this.change(
            () => !!(row ??= this.addRow(wanted.table)) && this.claim(row, wanted, tuple),
          );
          // Repairs of nested steps that lead nowhere cost as much as many other failures.
          if (!isTaken && context.steps - before > NESTED_REPAIRS) failures += MOST_FAILURES / 2;
          if (!isTaken || !row) return false;
          chosen[at] = row;
          for (const count of wanted.counts) tried.set(count, new Set(tried.get(count)).add(row));
          return embedFrom(at + 1, tried);
        });
      if (canAdd && state.variation.prefersNewRows && failures <= MOST_FAILURES && take()) return true;
      for (const row of rankRows(wanted, tuple, state, isPassed, canAdd)) {
        if (failures > MOST_FAILURES) break;
        if (take(row)) return true;
        failures++;
      }
      return canAdd && failures++ <= 2 * MOST_FAILURES && take();
    };
    const isEmbedded = context.trail.attempt(
      () =>
        this.change(() => this.declare(tableau, tuple)) &&
        this.mayFit(tableau, tuple, mostNewRows) &&
        embedFrom(0, new Map()),
    );
    return isEmbedded ? { tableau, tuple, rows: chosen } : undefined;
  }

  /** Makes nested steps hold, and keeps them so for as long as the tuple stays. */
  private meet(steps: readonly Step[], tuple: Tuple): boolean {
    const sorted = steps.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
    const meets = (step: Step): boolean =>
      this.change(() => this.state.constrain(tuple, [this.constraints.nested(step, tuple)]));
    return this.context.trail.attempt(() => sorted.every(meets));
  }

  /** False if more tables lack a row for the tableau than may get a new one. The search would find that out last. */
  private mayFit({ rows }: Tableau, tuple: Tuple, mostNewRows: number): boolean {
    const lacking = new Set<Table>();
    for (const row of mostNewRows < rows.length && rows.length > 1 ? rows : []) {
      if (lacking.has(row.table) || !rankRows(row, tuple, this.state, () => false, false).next().done)
        continue;
      if (lacking.add(row.table).size > mostNewRows) return false;
    }
    return true;
  }

  /** Frees the cells that an embedding holds. Its rows stay. */
  retract({ tuple, rows }: Embedding): void {
    this.state.remove(tuple);
    for (const row of rows.flatMap((each) => this.state.tuples.get(each) ?? []))
      this.context.trail.assign(row, 'claims', row.claims - 1);
  }

  /** Deletes the rows of these tables that no tableau and no other row needs. */
  removeUnclaimed(tables: Iterable<string>): void {
    const { state } = this;
    [this.rowLimit, this.lastStep] = [0, Infinity];
    const remove = (row: Tuple): boolean =>
      this.context.trail.attempt(() => {
        state.remove(row);
        return this.change(() => true);
      });
    let rows = [...tables]
      .flatMap((table) => rowsOf(state.rows, table).flatMap((row) => state.tuples.get(row) ?? []))
      .filter(({ claims }) => claims === 0);
    // A parent can go once its children have.
    for (let before = Infinity; rows.length < before;) {
      before = rows.length;
      rows = rows.filter((row) => !remove(row));
    }
  }

  /** Makes a change, and repairs what it breaks. If it returns false, the caller must undo both. */
  private change(make: () => boolean): boolean {
    this.context.steps++;
    const isMade = make() && settle(this.state, () => this.mayGoOn(this.context.steps++));
    this.state.takeWoken();
    return isMade;
  }

  private declare({ placeholders, guards, upperBounds, nested }: Tableau, tuple: Tuple): boolean {
    const { constraints, context } = this;
    const readers = groupBy(guards.flatMap(referencesIn), (reference) =>
      reference.kind === 'input' ? reference.name : '',
    );
    const sizes = new Set(nested.flatMap(sizesIn));
    const hasValues = placeholders.every(({ name, field, owner, set }) =>
      addCell(tuple, {
        name,
        field,
        set,
        isKey: false,
        isSize: sizes.has(name),
        ancestors: 0,
        guards: readers.get(name)?.length ?? 0,
        natural: (attempt) => context.suggest(owner, field, attempt),
      }),
    );
    if (!hasValues) return false;
    tuple.constraints.push(
      ...guards.map((guard) => constraints.guard(guard, tuple)),
      ...upperBounds.map((bound) => constraints.upperBound(bound, tuple)),
    );
    this.state.add(tuple);
    return true;
  }

  private claim(row: Row, { cells }: TableauRow, tuple: Tuple): boolean {
    const { state } = this;
    const own = state.tuples.get(row);
    if (own) state.trail.assign(own, 'claims', own.claims + 1);
    return [...cells].every(([column, { name }]) =>
      own
        ? state.link(cellOf(tuple, name), cellOf(own, column))
        : state.fix(cellOf(tuple, name), row.get(column) ?? null),
    );
  }

  private mayAddRow(table: Table): boolean {
    return !table.kept && this.size < this.rowLimit;
  }

  /** A row with a value in each solved column. Undefined if the state may take no more. */
  private addRow(table: Table): Row | undefined {
    const { context, constraints, state } = this;
    if (!this.mayAddRow(table)) return undefined;
    const row = newTuple(table);
    const others = rowsOf(state.rows, table.name);
    const solved = context.solvedColumns(table.name);
    const isSolved = ({ columns }: { columns: readonly string[] }): boolean =>
      columns.every((name) => solved.has(name));
    const uniques = keysOf(table).filter(isSolved);
    for (const name of solved) {
      const column = columnOf(table, name);
      const isKey = isKeyColumn(table, name);
      const natural = (attempt: number): Value =>
        context.suggest(table.name, column, others.length + attempt);
      const [set, ancestors] = [
        context.presolver.stateSets.all(column),
        ancestorsOf(table, name, context.schema),
      ];
      const cell = { name, field: column, set, isKey, isSize: false, ancestors, guards: 0, natural };
      if (!addCell(row, cell, isKey ? usedIn(others, name) : undefined)) return undefined;
    }
    row.constraints.push(
      ...table.checks.map(({ condition }) => constraints.check(condition, table, row)),
      ...table.foreignKeys
        .filter(isSolved)
        .map((key) =>
          reference(key, table, row, state, () => this.addRow(tableOf(context.schema, key.table))),
        ),
      ...uniques.map((unique) => constraints.unique(unique, table, row)),
    );
    state.add(row);
    return row.values;
  }
}
