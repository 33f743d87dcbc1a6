import { EntitySchema, type DataSource, type EntitySchemaColumnOptions, type QueryRunner } from 'typeorm';
import type { Plain } from '../../src/model/domain';
import type { PlainInputs, PlainRows } from '../../src/model/plan';
import { NO_JIT } from '../../src/dialects/postgres/storage';
import type { DialectName } from '../../src/model/semantics';
import type { FieldJson } from '../../src/read/model-file/shape';
import { createScratch, DIALECTS } from '../support/databases';
import type { Tables } from './models';

/** The real databases, and SQLite once more as the meaning of a model file with tables of its own. */
export const REFEREES: readonly (DialectName | undefined)[] = [undefined, ...DIALECTS];

/** Shares no code with the product: it runs SQL as it was written. */
export interface Referee {
  readonly dataSource: DataSource;
  insert(rows: PlainRows): Promise<void>;
  query(
    sql: string,
    fields?: Record<string, FieldJson>,
    inputs?: PlainInputs,
  ): Promise<Record<string, unknown>[]>;
  /** `insert` and `query` use the same connection. */
  rolledBack(work: (runner: QueryRunner) => Promise<void>): Promise<void>;
  drop(): Promise<void>;
}

function columnOf(field: FieldJson, dialect: DialectName | undefined): EntitySchemaColumnOptions {
  const asText = dialect === undefined || dialect === 'sqlite';
  switch (field.type) {
    case 'decimal':
      return dialect ? { type: 'decimal', precision: 8, scale: field.scale ?? 0 } : { type: 'real' };
    case 'string':
      return { type: 'varchar', length: field.maxLength ?? 255 };
    case 'json':
      return { type: asText ? 'simple-json' : dialect === 'postgres' ? 'jsonb' : 'json' };
    case 'enum':
      return { type: asText ? 'simple-enum' : 'enum', enum: field.values };
    case 'timestamp':
      return asText
        ? { type: 'datetime' }
        : { type: dialect === 'mysql' ? 'datetime' : 'timestamp', precision: 3 };
    default:
      return { type: field.type };
  }
}

function entitiesOf(tables: Tables, dialect: DialectName | undefined) {
  return Object.entries(tables).map(([name, { columns, unique = [], checks = [] }]) => {
    const fields = Object.entries(columns);
    const options = fields.map(([column, field]) => {
      const { nullable = false, primary = false, unique = false } = field;
      return [column, { ...columnOf(field, dialect), nullable, primary, unique }];
    });
    const relations = fields.flatMap(([column, { references }]) =>
      references
        ? [
            [
              `${column}Row`,
              { type: 'many-to-one', target: references.split('.')[0], joinColumn: { name: column } },
            ],
          ]
        : [],
    );
    return new EntitySchema<Record<string, unknown>>({
      name,
      columns: Object.fromEntries(options),
      relations: Object.fromEntries(relations),
      uniques: unique.map((names) => ({ columns: names })),
      checks: checks.map((expression) => ({ expression })),
    });
  });
}

/** A value as a literal that the database types as it would the column. */
function spell(
  value: Plain | undefined,
  type: FieldJson['type'] | undefined,
  dialect: DialectName | undefined,
): string {
  if (value === null || value === undefined) return 'NULL';
  if (type === 'json') return spell(JSON.stringify(value), 'string', dialect);
  if (typeof value !== 'string' || type === 'decimal')
    return `(${JSON.stringify(value).replaceAll('"', '')})`;
  const time = value.slice(0, -1).replace('T', ' ');
  const text = type !== 'timestamp' ? value : dialect ? time : `${time}000`.replace('.000000', '');
  const quoted = `'${(dialect === 'mysql' ? text.replaceAll('\\', '\\\\') : text).replaceAll("'", "''")}'`;
  const isTime = type === 'date' || type === 'timestamp';
  return isTime && (dialect === 'postgres' || dialect === 'mysql') ? `${type} ${quoted}` : quoted;
}

export async function openReferee(tables: Tables, dialect: DialectName | undefined): Promise<Referee> {
  const scratch = await createScratch(dialect ?? 'sqlite');
  const dataSource = await scratch.open({ entities: entitiesOf(tables, dialect) });
  // TypeORM creates no checks on MySQL.
  for (const [name, { checks = [] }] of dialect === 'mysql' ? Object.entries(tables) : []) {
    for (const check of checks) await dataSource.query(`ALTER TABLE ${name} ADD CHECK (${check})`);
  }
  const runner = dataSource.createQueryRunner();
  return {
    dataSource,
    async insert(rows) {
      for (const [name, { columns }] of Object.entries(tables)) {
        const fields = Object.entries(columns);
        const tuples = (rows[name] ?? []).map(
          (row) => `(${fields.map(([column, { type }]) => spell(row[column], type, dialect)).join()})`,
        );
        if (tuples.length > 0)
          await runner.query(`INSERT INTO ${name} (${Object.keys(columns).join()}) VALUES ${tuples.join()}`);
      }
    },
    query: (sql, fields = {}, inputs = {}) =>
      runner.query(
        sql.replace(/(?<!:):(\w+)/g, (text, name: string) =>
          name in fields ? spell(inputs[name], fields[name]?.type, dialect) : text,
        ),
      ),
    async rolledBack(work) {
      await runner.startTransaction();
      if (dialect === 'postgres') await runner.query(NO_JIT);
      await work(runner).finally(() => runner.rollbackTransaction());
    },
    drop: () => runner.release().then(() => scratch.drop()),
  };
}
