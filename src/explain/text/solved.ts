import { isNested, type Case, type Model, type Step } from '../../model/case';
import type { Field, Plain } from '../../model/domain';
import { isRelativeTime } from '../../model/plain';
import type { Group, PlainInputs } from '../../model/plan';
import { tableOf, type Column, type PlainRow, type Table } from '../../model/schema';
import { plainRowsOf, readState, readValues } from '../../model/state';
import { hitsOf } from '../hits';
import { counted } from '../../terminal/output';
import { mentionedBy } from '../mentions';
import { entryAt, indented, oneLine, section, spaced, styled } from './layout';
import { countText } from './premises';

type Hits = ReturnType<typeof hitsOf>;

const ROWS_SHOWN = 5;
const WIDEST_CELL = 40;

function valueText(plain: Plain | undefined, { domain }: Field): string {
  if (plain === undefined || plain === null) return 'NULL';
  const isBare = typeof plain === 'string' && (domain.kind === 'number' || isRelativeTime(plain, domain));
  return oneLine(isBare ? plain : JSON.stringify(plain));
}

function cellText(row: PlainRow, column: Column): string {
  if (!Object.hasOwn(row, column.name) && (column.derived || column.default)) return '(computed)';
  const characters = Array.from(valueText(row[column.name], column));
  return characters.length > WIDEST_CELL
    ? `${characters.slice(0, WIDEST_CELL - 3).join('')}...`
    : characters.join('');
}

function aligned(rows: readonly (readonly string[])[]): string[] {
  const width = (at: number): number => Math.max(...rows.map((row) => row[at]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(width(at)))
      .join('  ')
      .trimEnd(),
  );
}

/** The first rows that are hit in one table, by their key and the columns that the search reads. */
function rowLines(
  table: Table,
  rows: readonly PlainRow[],
  runs: Hits['rows'][number]['runs'],
  read: ReadonlySet<Field>,
): string[] {
  const all = [...table.columns.values()];
  const telling = all.filter((column) => table.primaryKey.includes(column.name) || read.has(column));
  const columns = telling.length > 0 ? telling : all.slice(0, 3);
  const shown = runs
    .slice(0, ROWS_SHOWN)
    .flatMap(([first, last]) => rows.slice(first, Math.min(last + 1, first + ROWS_SHOWN)))
    .slice(0, ROWS_SHOWN);
  const more = runs.reduce((sum, [first, last]) => sum + last - first + 1, 0) - shown.length;
  const [header = '', ...body] = aligned([
    [`${table.name}:`, ...columns.map(({ name }) => name)].map(oneLine),
    ...shown.map((row) => ['', ...columns.map((column) => cellText(row, column))]),
  ]);
  const rest = more > 0 ? [`${' '.repeat(table.name.length + 3)}and ${counted(more, 'more row')}`] : [];
  return [styled('dim', header), ...body, ...rest];
}

function hitLines(each: Case, step: Step, hits: Hits, group: Group, { schema }: Model): string[] {
  const read = new Set(mentionedBy(each, schema, step).map(({ field }) => field));
  const tables = hits.rows.flatMap(({ table: name, runs }) => {
    const table = tableOf(schema, name);
    return rowLines(table, plainRowsOf(table, group.rows), runs, read);
  });
  const count = `${hits.more ? 'at least ' : ''}${hits.count.toLocaleString('en')}`;
  return [
    step.kind === 'search'
      ? oneLine(`must find ${countText(each, step)}, and finds ${hits.count > 0 ? count : 'none'}`)
      : `holds on ${hits.count > 0 ? 'these rows' : 'no rows'}`,
    ...indented(tables),
  ];
}

/** A solved case's inputs, its steps and the rows that they hit. Relative times are read against `now`. */
export function solvedLines(
  each: Case,
  group: Group,
  given: PlainInputs,
  model: Model,
  now: bigint,
): string[] {
  const state = readState(group.rows, model.schema, now);
  const inputs = readValues(given, each.inputs, now);
  const reading = { now, dialect: model.dialect, mode: 'strict' } as const;
  const values = (captured: boolean): string[] =>
    each.inputs
      .filter((input) => (input.captured ?? false) === captured)
      .map((input) => `${oneLine(input.name)} = ${valueText(given[input.name], input)}`);
  const steps = each.steps.flatMap((step) =>
    entryAt(
      step.place ?? each.place,
      step.text,
      step.kind === 'search' || isNested(step)
        ? hitLines(each, step, hitsOf(step, state, inputs, reading), group, model)
        : [],
    ),
  );
  return spaced([
    section('Inputs', values(false)),
    section('Conditions', steps),
    section('Read from the rows', values(true)),
  ]);
}
