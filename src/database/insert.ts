import type { QueryRunner } from 'typeorm';
import { entry } from '../model/memo';
import type { PlainRow } from '../model/schema';
import type { TableRows } from './table-rows';
import { syntaxOf } from '../dialects';
import type { Parameter } from '../dialects/syntax';
import { insertSql } from '../typeorm/insert-builder';
import { arrayText, encoderOf, type Encoder } from './encode';
import { nextEventLoopTurn } from './real-timers';
import type { Zones } from './time-zones';

/** Well below the 32,766 parameters of SQLite and the 4 MB packets of an old MySQL. */
const BATCH = { values: 2000, characters: 1_000_000 };

const ROWS_FOR_ARRAYS = 20;

/** Rows that give the same columns, few enough for one statement. */
export interface InsertBatch {
  readonly content: TableRows;
  readonly columns: readonly (Encoder & { readonly name: string })[];
  readonly rows: Parameter[][];
}

interface ParameterizedSql {
  readonly sql: string;
  readonly parameters: Parameter[];
}

function hasColumns(row: PlainRow, columns: InsertBatch['columns']): boolean {
  return Object.keys(row).length === columns.length && columns.every(({ name }) => row[name] !== undefined);
}

export function* batchesOf(runner: QueryRunner, content: TableRows, zones: Zones): Generator<InsertBatch> {
  const encoders = [...content.target.columns].map(([name, column]) => ({
    name,
    ...encoderOf(runner, column, zones.offsetOf(content.table, column.column?.name ?? name)),
  }));
  let batch: InsertBatch | undefined;
  let characters = 0;
  for (const row of content.rows) {
    const isFull =
      batch && (characters > BATCH.characters || batch.rows.length * batch.columns.length >= BATCH.values);
    if (!batch || isFull || batch.columns.length === 0 || !hasColumns(row, batch.columns)) {
      if (batch) yield batch;
      batch = { content, columns: encoders.filter(({ name }) => Object.hasOwn(row, name)), rows: [] };
      characters = 0;
    }
    const values = batch.columns.map(({ name, convert }) => convert(row[name] ?? null));
    for (const value of values)
      if (typeof value === 'string' || Buffer.isBuffer(value)) characters += value.length;
    batch.rows.push(values);
  }
  if (batch) yield batch;
}

function statement(
  runner: QueryRunner,
  { content, columns, rows }: InsertBatch,
  cell: (value: Parameter, at: number) => string,
): string {
  const { identityOverride } = syntaxOf(runner);
  const cells = rows.map((row) => row.map((value, at) => () => cell(value, at)));
  const sql = insertSql(
    runner,
    content.target.stored.shortPath,
    columns.map(({ name }) => name),
    cells,
  );
  // The builder has no option for this.
  return identityOverride ? sql.replace(') VALUES (', `) ${identityOverride} VALUES (`) : sql;
}

/** The statement with its values spelled out. */
export function insertText(runner: QueryRunner, batch: InsertBatch): string {
  const { literal } = syntaxOf(runner);
  return statement(runner, batch, (value, at) => batch.columns[at]?.wrap?.(literal(value)) ?? literal(value));
}

/** Whether the batch can go as one array a column, which PostgreSQL reads in half the time of as many rows. */
function canSendAsArrays(runner: QueryRunner, { content, columns, rows }: InsertBatch): boolean {
  const { arrayTypes } = syntaxOf(runner);
  return (
    arrayTypes !== undefined &&
    rows.length >= ROWS_FOR_ARRAYS &&
    columns.every(({ name }) => arrayTypes.test(content.target.columns.get(name)?.stored.typeName ?? ''))
  );
}

/** An empty array of the column's own type tells PostgreSQL the type of the parameter. */
function arrayQuery(runner: QueryRunner, batch: InsertBatch): ParameterizedSql {
  const { content, columns, rows } = batch;
  const { quote } = syntaxOf(runner);
  const sql = statement(runner, { ...batch, rows: rows.slice(0, 1) }, (_, at) => {
    const none = `SELECT ${quote(columns[at]?.name ?? '')} FROM ${content.target.stored.sql} WHERE false`;
    return `unnest(COALESCE($${at + 1}, ARRAY(${none})))`;
  });
  return { sql, parameters: columns.map((_, at) => arrayText(rows.map((row) => row[at] ?? null))) };
}

/** Building a statement costs more than running it, so batches of one shape share theirs. */
function* queriesOf(runner: QueryRunner, batches: Iterable<InsertBatch>): Generator<ParameterizedSql> {
  const statements = new Map<string, string>();
  for (const batch of batches) {
    if (canSendAsArrays(runner, batch)) {
      yield arrayQuery(runner, batch);
      continue;
    }
    const { content, columns, rows } = batch;
    const shape = JSON.stringify([content.table, rows.length, columns.map(({ name }) => name)]);
    let count = 0;
    const sql = entry(statements, shape, () =>
      statement(runner, batch, (_, at) => {
        const parameter = runner.connection.driver.createParameter('value', count++);
        return columns[at]?.wrap?.(parameter) ?? parameter;
      }),
    );
    yield { sql, parameters: ([] as Parameter[]).concat(...rows) };
  }
}

/** Runs one statement at a time, and prepares the next while the server works on it. */
export async function insertAll(runner: QueryRunner, batches: Iterable<InsertBatch>): Promise<void> {
  let running: Promise<unknown> | undefined;
  try {
    for (const { sql, parameters } of queriesOf(runner, batches)) {
      await running;
      running = runner.query(sql, parameters);
      // The driver needs a turn to send it.
      await Promise.race([running, nextEventLoopTurn()]);
    }
  } finally {
    await running;
  }
}
