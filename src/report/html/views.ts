import { casesByName, isNested, type Case, type Model, type Step } from '../../model/case';
import { DAY, HOUR, SECOND, type Domain, type Plain } from '../../model/domain';
import { fromPlain, isRelativeTime } from '../../model/plain';
import { countText } from '../../explain/text/premises';
import { counted } from '../../terminal/output';
import {
  isDeadPath,
  countRows,
  type Group,
  type Plan,
  type PlacedCase,
  type Unsolved,
} from '../../model/plan';
import { describePlace } from '../../model/problem';
import type { Reading } from '../../model/reading';
import type { Column, PlainRow, Table } from '../../model/schema';
import { plainRowsOf, readState, readValues, type State } from '../../model/state';
import { hitsOf } from '../../explain/hits';
import type { CaseView, Cell, Report, StateView, StepView, TableView } from './page/data';

const MOST_ROWS = 50_000;

const UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', 60n * SECOND],
  ['second', SECOND],
  ['millisecond', 1n],
] as const;

/** As in `91 days 12 hours ago`. */
function inWords(offset: bigint): string {
  if (offset === 0n) return 'now';
  let left = offset < 0n ? -offset : offset;
  const parts = UNITS.flatMap(([unit, size]) => {
    const count = left / size;
    left %= size;
    return count > 0n ? counted(Number(count), unit) : [];
  });
  return offset < 0n ? `${parts.join(' ')} ago` : `in ${parts.join(' ')}`;
}

function textOf(plain: Plain, domain: Domain): string | null {
  if (isRelativeTime(plain, domain)) return inWords(fromPlain(plain, { kind: 'timestamp' }, 0n) as bigint);
  if (typeof plain !== 'string') return plain === null ? null : JSON.stringify(plain);
  return domain.kind === 'timestamp' ? plain.replace('T', ' ').replace(/(\.000)?Z$/, '') : plain;
}

function cellOf(row: PlainRow, { name, derived, default: fallback, domain }: Column): Cell {
  if (!Object.hasOwn(row, name)) return derived || fallback ? 0 : null;
  return textOf(row[name] ?? null, domain);
}

function tableView(table: Table, rows: readonly PlainRow[]): TableView {
  const columns = [...table.columns.values()];
  return {
    name: table.name,
    kept: table.kept !== undefined,
    columns: columns.map(({ name, domain }) => ({
      name,
      primary: table.primaryKey.includes(name),
      numeric: domain.kind === 'number',
    })),
    count: rows.length,
    rows: rows.slice(0, MOST_ROWS).map((row) => columns.map((column) => cellOf(row, column))),
  };
}

function stepView(each: Case, step: Step): StepView {
  const { kind, text, place } = step;
  return {
    kind,
    text,
    place: describePlace(place ?? {}),
    ...(step.kind === 'search' && { wanted: countText(each, step) }),
  };
}

function caseView(each: Case): CaseView {
  const { name, place, path, outcome, steps } = each;
  return {
    name,
    place: describePlace(place ?? {}),
    path,
    outcome,
    steps: steps.map((step) => stepView(each, step)),
    inputs: [],
  };
}

function placedView(each: Case, placed: PlacedCase, state: State, reading: Reading): CaseView {
  const inputs = readValues(placed.inputs, each.inputs, reading.now);
  return {
    ...caseView(each),
    inputs: each.inputs
      .filter(({ captured }) => !captured)
      .map(({ name, domain }) => ({ name, value: textOf(placed.inputs[name] ?? null, domain) })),
    steps: each.steps.map((step) => ({
      ...stepView(each, step),
      hits: step.kind === 'search' || isNested(step) ? hitsOf(step, state, inputs, reading) : undefined,
    })),
  };
}

/** A kept table is shown only in the states whose cases search it. */
function groupViews(group: Group, model: Model, reading: Reading): { state: StateView; cases: CaseView[] } {
  const state = readState(group.rows, model.schema, reading.now);
  const cases = group.cases.flatMap((placed) => {
    const each = casesByName(model).get(placed.name);
    return each ? { ...placedView(each, placed, state, reading), state: group.id } : [];
  });
  const searched = new Set(
    cases.flatMap(({ steps }) => steps.flatMap(({ hits }) => hits?.rows ?? [])).map(({ table }) => table),
  );
  const tables = [...model.schema.values()].flatMap((table) => {
    const isShown = searched.has(table.name) || Object.hasOwn(group.rows, table.name);
    return isShown ? tableView(table, plainRowsOf(table, group.rows)) : [];
  });
  return { state: { id: group.id, rows: countRows(group), tables }, cases };
}

function unsolvedView(unsolved: Unsolved, model: Model, conflict: string | undefined): CaseView[] {
  const each = casesByName(model).get(unsolved.name);
  const reason = isDeadPath(unsolved, model) ? 'dead path' : unsolved.reason;
  return each ? [{ ...caseView(each), unsolved: { reason, detail: unsolved.detail, conflict } }] : [];
}

/** Cases are in the model's order. Relative times are shown as such, and read against `now` to find hits. */
export function reportOf(
  model: Model,
  plan: Plan,
  now: bigint,
  conflicts: ReadonlyMap<string, string>,
): Report {
  const groups = plan.groups.map((group) =>
    groupViews(group, model, { now, dialect: model.dialect, mode: 'strict' }),
  );
  const views = [
    ...groups.flatMap(({ cases }) => cases),
    ...plan.unsolved.flatMap((each) => unsolvedView(each, model, conflicts.get(each.name))),
  ];
  const byName = new Map(views.map((view) => [view.name, view]));
  return {
    states: groups.map(({ state }) => state),
    cases: model.cases.flatMap(({ name }) => byName.get(name) ?? []),
    lowerBound: plan.lowerBound,
    perCaseRows: plan.perCaseRows,
    cutShort: plan.cutShort,
  };
}
