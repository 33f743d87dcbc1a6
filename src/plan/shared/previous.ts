import { analyze } from '../../analyze/analyze';
import type { ProblemContext } from '../../minizinc/state-problem';
import type { Case } from '../../model/case';
import { stateFault, tableFault } from '../../model/evaluate/integrity';
import { caseFault } from '../../model/evaluate/steps';
import type { Group, Plan } from '../../model/plan';
import { keysOf, type PlainRow, type Table } from '../../model/schema';
import {
  emptyState,
  readValues,
  rowsOf,
  unlessMistyped,
  type Inputs,
  type Row,
  type State,
} from '../../model/state';
import type { Goal } from '../goals';
import type { Assignment, CandidateState } from './assignment';
import { defaultOf } from '../../model/defaults';

/** A stored row under today's schema: without the columns that are gone, and with the new ones that are solved or have a default. */
function carryRow(plain: PlainRow, index: number, table: Table, context: ProblemContext): Row {
  const row = readValues(plain, table.columns.values(), context.setting.now);
  for (const column of table.columns.values()) {
    if (row.has(column.name)) continue;
    const isSolved = context.solvedColumns(table.name).has(column.name);
    const isInKey = keysOf(table).some(({ columns }) => columns.includes(column.name));
    const preset = isSolved || !(isInKey || column.generate) ? defaultOf(column) : undefined;
    if (preset !== undefined) row.set(column.name, preset);
    else if (isSolved && (column.default || !column.nullable))
      row.set(column.name, context.suggest(table.name, column, index));
  }
  return row;
}

/** The group's state without the rows of the tables where they are no longer valid. */
function carryState({ rows }: Group, context: ProblemContext): State {
  const { schema, setting } = context;
  const [empty, state] = [emptyState(schema), emptyState(schema)];
  const carried = new Set<Table>();
  for (const [name, plain] of Object.entries(rows)) {
    const table = schema.get(name);
    if (!table || table.kept) continue;
    const own = unlessMistyped(() => plain.map((row, index) => carryRow(row, index, table, context)));
    state.set(name, [...rowsOf(empty, name), ...(own ?? [])]);
    carried.add(table);
  }
  for (let before = Infinity; carried.size < before;) {
    before = carried.size;
    for (const table of carried)
      if (tableFault(table, schema, state, setting) && carried.delete(table))
        state.set(table.name, rowsOf(empty, table.name));
  }
  return state;
}

/** What is still true of the previous plan. */
export class Previous {
  /** Rows that need no filling. */
  readonly settled = new Set<Row>();
  private readonly places = new Map<Case, { candidate: CandidateState; inputs: Inputs; heldOn: State }>();

  /** Adds the plan's states to the assignment, and pins each goal that still holds where it was. */
  constructor(
    plan: Plan,
    private readonly assignment: Assignment,
  ) {
    const { context, checker } = assignment.planner;
    const goals = new Map(
      assignment.goals.flatMap((goal) => goal.cases.map((each) => [each.name, { goal, each }] as const)),
    );
    for (const group of plan.groups) {
      const candidate = { id: group.id, state: carryState(group, context) };
      assignment.candidates.push(candidate);
      if (stateFault(context.schema, candidate.state, context.setting) === undefined)
        for (const rows of candidate.state.values()) for (const row of rows) this.settled.add(row);
      for (const placed of group.cases) {
        const { goal, each } = goals.get(placed.name) ?? {};
        const inputs =
          each && unlessMistyped(() => readValues(placed.inputs, each.inputs, context.setting.now));
        if (!goal || !each || !inputs) continue;
        for (const part of goal.parts) checker.propose(part, candidate.state, inputs);
        if (assignment.holds(goal, candidate)) assignment.pinned.set(goal, candidate);
        else assignment.former.set(goal, candidate);
        if (caseFault(each, candidate.state, inputs, context.setting) === undefined)
          this.places.set(each, { candidate, inputs, heldOn: candidate.state });
      }
    }
  }

  /** Where the case was and with which inputs, if it still holds there with them. */
  placeOf(each: Case): { candidate: CandidateState; inputs: Inputs } | undefined {
    const place = this.places.get(each);
    return place &&
      this.assignment.candidates.includes(place.candidate) &&
      this.holds(each, place.candidate.state)
      ? place
      : undefined;
  }

  /** Tests of whether the goal's cases on this state would keep their inputs, if it had other rows. */
  testsOf(goal: Goal, candidate: CandidateState): ((state: State) => boolean)[] {
    const { assignment } = this;
    const stored = goal.cases.filter((each) => this.placeOf(each)?.candidate === candidate);
    if (stored.length > 0) return stored.map((each) => (state) => this.holds(each, state));
    if (assignment.homeOf(goal) !== candidate) return [];
    const { checker } = assignment.planner;
    return goal.parts.map((part) => {
      const inputs = checker.inputsFor(part, candidate.state) ?? new Map();
      return (state) => checker.passes(part, state, inputs);
    });
  }

  private holds(each: Case, state: State): boolean {
    const { inputs = new Map(), heldOn = new Map() } = this.places.get(each) ?? {};
    return (
      [...analyze(each).tables.keys()].every((table) => rowsOf(state, table) === rowsOf(heldOn, table)) ||
      caseFault(each, state, inputs, this.assignment.planner.context.setting) === undefined
    );
  }
}
