import { casesByName, type Case, type Model, type Step } from '../../model/case';
import type { Plain } from '../../model/domain';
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
import { readState, readValues, type State } from '../../model/state';
import { hitsOf } from '../../explain/hits';
import type { CaseView, Cell, Report, StateView, StepView, TableView } from './page/data';

const MOST_ROWS = 50_000;

function textOf(plain: Plain): string | null {
  return plain === null || typeof plain === 'string' ? plain : JSON.stringify(plain);
}

function cellOf(row: PlainRow, { name, derived, default: fallback, domain }: Column): Cell {
  if (!Object.hasOwn(row, name)) return derived || fallback ? 0 : null;
  const text = textOf(row[name] ?? null);
  return domain.kind === 'timestamp' && text !== null
    ? text.replace('T', ' ').replace(/(\.000)?Z$/, '')
    : text;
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

function stepView({ kind, text, place }: Step): StepView {
  return { kind, text, place: describePlace(place ?? {}) };
}

function caseView({ name, place, path, steps }: Case): CaseView {
  return { name, place: describePlace(place ?? {}), path, steps: steps.map(stepView), inputs: [] };
}

function placedView(each: Case, placed: PlacedCase, state: State, reading: Reading): CaseView {
  const inputs = readValues(placed.inputs, each.inputs, reading.now);
  return {
    ...caseView(each),
    inputs: each.inputs
      .filter(({ captured }) => !captured)
      .map(({ name }) => ({ name, value: textOf(placed.inputs[name] ?? null) })),
    steps: each.steps.map((step) => ({
      ...stepView(step),
      hits: step.kind === 'search' ? hitsOf(step, state, inputs, reading) : undefined,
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
  const written = new Map(Object.entries(group.rows));
  const tables = [...model.schema.values()].flatMap((table) => {
    const rows = searched.has(table.name) && table.kept ? table.kept : written.get(table.name);
    return rows ? tableView(table, rows) : [];
  });
  return { state: { id: group.id, rows: countRows(group), tables }, cases };
}

function unsolvedView(unsolved: Unsolved, model: Model): CaseView[] {
  const each = casesByName(model).get(unsolved.name);
  const reason = isDeadPath(unsolved, model) ? 'dead path' : unsolved.reason;
  return each ? [{ ...caseView(each), unsolved: { reason, detail: unsolved.detail } }] : [];
}

/** Cases are in the model's order. Relative times are shown as such, and read against `now` to find hits. */
export function reportOf(model: Model, plan: Plan, now: bigint): Report {
  const groups = plan.groups.map((group) =>
    groupViews(group, model, { now, dialect: model.dialect, mode: 'strict' }),
  );
  const views = [
    ...groups.flatMap(({ cases }) => cases),
    ...plan.unsolved.flatMap((each) => unsolvedView(each, model)),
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
