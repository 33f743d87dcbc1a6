import { UNKNOWN } from '../../analyze/breakpoints';
import { isOutcome, truthSet, type Outcome } from '../../analyze/truth-set';
import type { ValueSet } from '../../analyze/value-set';
import { DAY, type Value } from '../../model/domain';
import { evaluatorOf, type Scope } from '../../model/evaluate/expression';
import { indexOn, scopeOn } from '../../model/evaluate/hits';
import { hasSubquery, nodes, rewrite, type Expr } from '../../model/expression';
import type { Reading } from '../../model/reading';
import { isReference, referencesIn } from '../../model/references';
import { rowsOf } from '../../model/state';
import type { PartialState, Tuple } from './partial-state';
import { chooseValue, valueOf, type Used, type Variable } from './variables';

/** A condition whose columns are those of `rows`, and whose inputs are the cells of `tuple`. */
export interface BoundCondition {
  readonly condition: Expr;
  readonly outcome: Outcome;
  readonly rows: Scope['rows'];
  readonly tuple: Tuple;
  readonly readings: readonly Reading[];
  /** The table of each alias. */
  readonly tables?: ReadonlyMap<string, string>;
}

/** Two rows that must each come first would pass each other for ever. So amid obligations, a variable changes only this often. */
const MOST_CHANGES = 2;

/** Makes a change, or returns false. */
export type Repair = () => boolean;

export function isMet(
  { condition, outcome, rows, tuple, readings }: BoundCondition,
  state: PartialState,
): boolean {
  const evaluate = evaluatorOf(condition);
  return readings.every((reading) =>
    isOutcome(evaluate(scopeOn(state.rows, tuple.values, reading, rows)), outcome),
  );
}

/** Undefined for a constant row's column, and for anything that is no column or input. */
export function variableAt(
  node: Expr,
  { rows, tuple }: BoundCondition,
  state: PartialState,
): Variable | undefined {
  if (node.kind === 'input') return tuple.cells.get(node.name)?.variable;
  const row = node.kind === 'column' && rows.get(node.alias);
  return row ? state.tuples.get(row)?.cells.get(node.column)?.variable : undefined;
}

/** The smallest parts of an unmet condition, of which one must change for it to be met. */
export function unmetParts(bound: BoundCondition, state: PartialState): BoundCondition[] {
  const { condition, outcome } = bound;
  if (!hasSubquery(condition) && referencesIn(condition).length < 2) return [bound];
  if (condition.kind === 'not')
    return unmetParts(
      {
        ...bound,
        condition: condition.operand,
        outcome: { ...outcome, value: !outcome.value },
      },
      state,
    );
  if (condition.kind !== 'and' && condition.kind !== 'or') return [bound];
  const unmet = condition.operands
    .map((operand) => ({ ...bound, condition: operand }))
    .filter((each) => !isMet(each, state));
  const needsAll = (condition.kind === 'and') === (outcome.value !== outcome.negated);
  return (needsAll ? unmet.slice(0, 1) : unmet).flatMap((each) => unmetParts(each, state));
}

/** A time that is sent as text may be read in another zone than the column's, and so shift by up to 14 hours. */
function isTightTime({ domain, span }: ValueSet): boolean {
  return domain.kind === 'timestamp' && !!span && span.max - span.min < 3n * DAY;
}

/** Narrows a variable until the search ends, and gives it a value in the new set. False if it finds none. */
export function narrow(state: PartialState, variable: Variable, set: ValueSet, used?: Used): boolean {
  if (state.tightTimes !== 'allowed' && isTightTime(set) && !isTightTime(variable.set)) {
    state.tightTimes = 'wanted';
    return false;
  }
  const times = state.timesNarrowed.get(variable) ?? 0;
  const isChasing = state.obligations.length > 0 && times >= MOST_CHANGES;
  const value = set.isEmpty || isChasing ? undefined : chooseValue(variable, set, used);
  if (value === undefined) return false;
  state.trail.put(state.timesNarrowed, variable, times + 1);
  state.trail.put(state.narrowed, variable, set);
  state.assign(variable, value);
  return true;
}

/** If the part is an equality that must not hold, the values of the column in it, which are best avoided too. */
function valuesToAvoid(
  { condition, outcome, tables }: BoundCondition,
  state: PartialState,
): Used | undefined {
  if (condition.kind !== 'compare' || condition.op !== '=' || outcome.value !== outcome.negated)
    return undefined;
  const column = [condition.left, condition.right].find((side) => side.kind === 'column');
  const table = column && tables?.get(column.alias);
  return column && table !== undefined ? indexOn(rowsOf(state.rows, table), column.column) : undefined;
}

/** The values of one variable that meet the part, with all others as they are. */
function solutionsFor(variable: Variable, part: BoundCondition, state: PartialState): ValueSet {
  const { condition, outcome, rows, tuple, readings } = part;
  const [cell] = variable.cells;
  const shared =
    cell && referencesIn(condition).length === 1 && state.sets.where(cell.field, condition, outcome);
  if (shared) return state.valuesLeft(variable).intersect(shared);
  const known = rewrite(condition, (node) => {
    if (!isReference(node)) return node;
    if (variableAt(node, part, state) === variable) return { kind: 'input', name: UNKNOWN, type: node.type };
    const value =
      node.kind === 'input' ? tuple.values.get(node.name) : rows.get(node.alias)?.get(node.column);
    return { kind: 'constant', value: value ?? null, type: node.type };
  });
  return truthSet(state.valuesLeft(variable), known, outcome, readings);
}

/** The words of the texts in a condition, of which a concatenation may be made. */
function wordsIn(condition: Expr): string[] {
  return nodes(condition).flatMap((node) =>
    node.kind === 'constant' && typeof node.value === 'string' ? (node.value.match(/[\p{L}\d]+/u) ?? []) : [],
  );
}

/** Values from which another variable may be able to meet a condition: any if it is NULL, and its extremes. */
function probesOf(variable: Variable, condition: Expr, state: PartialState): Value[] {
  const set = state.valuesLeft(variable).withoutNull();
  const ends = variable.cells.some(({ isSize }) => isSize)
    ? []
    : (set.listed ?? [set.span?.min, set.span?.max]);
  const words = set.domain.kind === 'string' ? wordsIn(condition).filter((word) => set.has(word)) : [];
  const probes = new Set([...words, chooseValue(variable, set), ends[0], ends.at(-1)]);
  return [...probes].filter((value) => value !== undefined).filter((value) => value !== valueOf(variable));
}

/**
 * Repairs, of which any one brings one of the conditions closer to being met. Variables that few guards and tableaux rest on come
 * first, and then those that call for few new parents. A part that no single variable can meet, such as `a * b > 100`
 * from zeros, needs a probe and then a repair.
 */
export function* repairsOf(conditions: readonly BoundCondition[], state: PartialState): Generator<Repair> {
  const parts = conditions
    .flatMap((each) => unmetParts(each, state))
    .map((part) => {
      const variables = new Set(
        referencesIn(part.condition).flatMap((reference) => variableAt(reference, part, state) ?? []),
      );
      return {
        part,
        free: [...variables].filter((variable) => state.valuesLeft(variable).only === undefined),
      };
    });
  const isInRow = ({ cells }: Variable): number => Number(cells.some(({ tuple }) => tuple.table));
  const ancestors = ({ cells }: Variable): number => Math.max(...cells.map((cell) => cell.ancestors));
  const guards = ({ cells }: Variable): number => Math.max(...cells.map((cell) => cell.guards));
  const moves = parts
    .flatMap(({ part, free }) => free.map((variable) => ({ part, variable })))
    .sort(
      (a, b) =>
        isInRow(a.variable) - isInRow(b.variable) ||
        guards(a.variable) - guards(b.variable) ||
        a.variable.cells.length - b.variable.cells.length ||
        ancestors(a.variable) - ancestors(b.variable),
    );
  for (const { part, variable } of state.variation.order(moves)) {
    const set = solutionsFor(variable, part, state);
    if (!set.isEmpty && !set.has(valueOf(variable)))
      yield () => narrow(state, variable, set, valuesToAvoid(part, state));
  }
  for (const { part, free } of parts) {
    if (free.length < 2 || valuesToAvoid(part, state)) continue;
    for (const variable of free)
      for (const value of probesOf(variable, part.condition, state))
        yield () => narrow(state, variable, state.valuesLeft(variable).narrowTo(value));
  }
}
