import type { Context } from '../minizinc/state-problem';
import { expressionsOf, withQuery, type Input, type Search, type Step } from '../model/case';
import { DAY, HOUR, type Value, type ValueType } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { indexOn } from '../model/evaluate/hits';
import { demandHolds } from '../model/evaluate/steps';
import { and, children, conjuncts, inputsOf, integer, nodes, scaleOf, type Expr } from '../model/expression';
import { memo } from '../model/memo';
import { floorTo } from '../model/plain';
import { timeOf } from '../model/reading';
import { rowsOf, type Inputs, type State } from '../model/state';
import { countRange } from './counts';
import { inputNames, type GoalPart } from './goals';

/** One input, with what suggests values for it and what can be tested once it has one. */
interface Stage {
  readonly input: Input;
  readonly columns: readonly { readonly table: string; readonly column: string; readonly type: ValueType }[];
  readonly others: readonly Expr[];
  /** Whether values next to the suggested ones are worth trying. */
  readonly ordered: boolean;
  readonly tests: readonly Step[];
}

const TRIES = 600;
const VALUES_PER_COLUMN = 60;

/** What a search with a lower bound demands of the inputs that are known so far. */
function weakened(search: Search, known: ReadonlySet<string>): Step[] {
  const isKnown = (expr: Expr): boolean => [...inputsOf(expr)].every((name) => known.has(name));
  const { least } = countRange(search);
  if (least === 0 || !search.query.from.every(({ on }) => isKnown(on))) return [];
  return [
    {
      ...withQuery(search, { where: and(conjuncts(search.query.where).filter(isKnown)) }),
      count: { op: '>=', value: integer(least) },
    },
  ];
}

function stageOf(part: GoalPart, input: Input, known: ReadonlySet<string>): Stage {
  const steps = part.steps.filter((step) => inputNames(step).has(input.name));
  const meetings = steps.flatMap((step) =>
    expressionsOf(step)
      .flatMap((expr) => nodes(expr))
      .filter((node) => (node.kind === 'compare' || node.kind === 'like') && inputsOf(node).has(input.name))
      .map((atom) => ({ step, atom, leaves: nodes(atom).filter((node) => children(node).length === 0) })),
  );
  const columns = meetings.flatMap(({ step, leaves }) =>
    leaves.flatMap((leaf) => {
      const source =
        leaf.kind === 'column' &&
        step.kind === 'search' &&
        step.query.from.find(({ alias }) => alias === leaf.alias);
      return source ? [{ table: source.table, column: leaf.column, type: leaf.type }] : [];
    }),
  );
  const tests = steps.flatMap((step) => {
    if ([...inputNames(step)].every((name) => known.has(name))) return [step];
    return step.kind === 'search' ? weakened(step, known) : [];
  });
  const ordered =
    meetings.length === 0 ||
    meetings.some(({ atom }) => atom.kind !== 'compare' || (atom.op !== '=' && atom.op !== '!='));
  const others = meetings.flatMap(({ leaves }) => leaves.filter(({ kind }) => kind !== 'column'));
  return {
    input,
    columns,
    others,
    ordered,
    tests: tests.toSorted((a, b) => Number(b.kind === 'guard') - Number(a.kind === 'guard')),
  };
}

const stagesOf = memo((part: GoalPart) =>
  part.inputs.map((input, at) =>
    stageOf(part, input, new Set(part.inputs.slice(0, at + 1).map(({ name }) => name))),
  ),
);

/** Values to try: those in the columns that the input meets, then their neighbours, then some that are in none. */
function* valuesFor(
  { input, columns, others, ordered }: Stage,
  state: State,
  known: Inputs,
  context: Context,
): Generator<Value> {
  const { domain } = input;
  const step = 'step' in domain ? domain.step : 1n;
  const met: Value[] = [];
  const meet = (value: Value | undefined, type: ValueType): void => {
    if (typeof value === 'string') met.push(value);
    if (typeof value === 'bigint')
      met.push(floorTo((value * 10n ** BigInt(scaleOf(domain))) / 10n ** BigInt(scaleOf(type)), step));
  };
  for (const { table, column, type } of columns) {
    let left = VALUES_PER_COLUMN;
    for (const value of indexOn(rowsOf(state, table), column).keys()) {
      if (left-- === 0) break;
      meet(value, type);
    }
  }
  for (const other of others) {
    if (other.kind === 'constant') meet(other.value, other.type);
    if (other.kind === 'input') meet(known.get(other.name), other.type);
    if (other.kind === 'now')
      for (const shift of [-DAY, DAY])
        meet(timeOf(other, { ...context.setting, mode: 'strict' }) + shift, other.type);
  }
  yield* met;
  const numbers = met.filter((value) => typeof value === 'bigint');
  // Times that move with the clock need more than a millisecond between them.
  const gap = domain.kind === 'timestamp' ? HOUR : step;
  if (ordered) yield* numbers.flatMap((value) => [value + gap, value - gap]);
  yield* input.oneOf ?? (domain.kind === 'boolean' ? [0n, 1n] : []);
  if (domain.kind === 'number' && numbers.length > 0) yield numbers.reduce((a, b) => (a > b ? a : b)) + 1n;
  for (const index of [0, 1, 2]) yield context.suggest('', input, index);
  if (domain.kind === 'number') yield* [0n, 1n, 2n, 3n, domain.min, domain.max];
  yield null;
}

/** Looks for inputs under which a part holds on a state, without the solver. It may miss some. */
export function findInputs(part: GoalPart, state: State, context: Context): Inputs | undefined {
  const stages = stagesOf(part);
  const inputs = new Map<string, Value>();
  const passes = (steps: readonly Step[]): boolean =>
    steps.every((step) => demandHolds(step, state, inputs, context.setting));
  let tries = TRIES;
  const extend = (at: number): boolean => {
    const stage = stages[at];
    if (!stage) return true;
    const seen = new Set<Value>();
    for (const value of valuesFor(stage, state, inputs, context)) {
      if (seen.has(value) || fieldFault(stage.input, value) !== undefined) continue;
      if (tries-- <= 0) return false;
      seen.add(value);
      inputs.set(stage.input.name, value);
      if (passes(stage.tests) && extend(at + 1)) return true;
    }
    return false;
  };
  return (stages.length === 0 ? passes(part.steps) : extend(0)) ? inputs : undefined;
}
