import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../model/problem';
import {
  keysOf,
  type Check,
  type ForeignKey,
  type Schema,
  type Table,
  type Unique,
} from '../../model/schema';
import type { Dialect } from '../../dialects/dialect';
import { readRule, tableScope, Unsupported } from '../sql';
import { didYouMean, findName } from '../suggest';
import { readField } from './fields';
import { entriesOf } from './json';
import { overlay } from './overlay';
import type { TableJson } from './shape';
import { readPortably } from './spellings';
import type { Spot } from './spot';

/** A data source's tables. */
export interface Given {
  readonly schema: Schema;
  readonly dialect: Dialect;
}

export interface DeclaredTable {
  readonly json: TableJson;
  readonly spot: Spot;
}

export interface Tables {
  readonly schema: Schema;
  /** For each table whose rows would have to pass a check that cannot be modelled: that check. */
  readonly blocked: ReadonlyMap<string, Problem>;
}

function columnName(name: string, table: Pick<Table, 'name' | 'columns'>, spot: Spot): string | undefined {
  return (
    findName(name, table.columns) ??
    spot.report(`There is no column "${name}" in ${table.name}`, didYouMean(name, table.columns.keys()))
  );
}

/** The table with no foreign keys and no checks yet. */
function readColumns(name: string, { json, spot }: DeclaredTable): Table {
  const entries = entriesOf(json.columns);
  if (entries.length === 0) spot.at('columns').report('A table needs a column');
  const columns = new Map(
    entries.map((each) => [each.name, readField(each.name, each.item, spot.at('columns', each.key))]),
  );
  const primaryKey = entries.filter(({ item }) => item.primary).map((each) => each.name);
  const single = entries
    .filter(({ item }) => item.unique && !(item.primary && primaryKey.length === 1))
    .map((each): Unique => ({ columns: [each.name], place: spot.at('columns', each.key).place }));
  const listed = (json.unique ?? []).map((names, at): Unique => {
    const found = names.flatMap(
      (each, position) => columnName(each, { name, columns }, spot.at('unique', at, position)) ?? [],
    );
    return { columns: [...new Set(found)], place: spot.at('unique', at).place };
  });
  return {
    name,
    columns,
    primaryKey,
    uniques: [...single, ...listed],
    foreignKeys: [],
    checks: [],
    place: spot.place,
  };
}

function readReference(
  table: Table,
  name: string,
  target: string,
  schema: Schema,
  spot: Spot,
): ForeignKey | undefined {
  const dot = target.lastIndexOf('.');
  if (dot < 0)
    return spot.report(`"${target}" names no column`, `Write "table.column", as in "${target}.id".`);
  const written = target.slice(0, dot);
  const parent = schema.get(findName(written, schema) ?? written);
  if (!parent) return spot.report(`There is no table "${written}"`, didYouMean(written, schema.keys()));
  const key = columnName(target.slice(dot + 1), parent, spot);
  if (key === undefined) return undefined;
  if (!keysOf(parent).some(({ columns }) => columns.length === 1 && columns[0] === key))
    return spot.report(
      `${target} is not a key by itself`,
      'Refer to a column that is the primary key or is unique.',
    );
  const [own, other] = [table.columns.get(name), parent.columns.get(key)].map((column) =>
    column?.domain.kind === 'number' ? `number ${column.domain.scale}` : column?.domain.kind,
  );
  if (own !== other) return spot.report(`${table.name}.${name} and ${target} differ in type or scale`);
  return { columns: [name], table: parent.name, references: [key], place: spot.place };
}

/** A row needs its parents, so a table is blocked by theirs too. */
function blockChildren(schema: Schema, blocked: Map<string, Problem>): void {
  for (const [parent, problem] of blocked) {
    for (const { name, foreignKeys } of schema.values()) {
      if (!blocked.has(name) && foreignKeys.some((key) => key.table === parent)) blocked.set(name, problem);
    }
  }
}

/** With a data source, the declared tables narrow its own. */
export function readTables(declared: ReadonlyMap<string, DeclaredTable>, given?: Given): Tables {
  const read = [...declared].map(([name, each]) => {
    const table = readColumns(name, each);
    return { ...each, table: given ? overlay(table, given.schema, each.spot) : table };
  });
  const schema = new Map([
    ...(given?.schema ?? []),
    ...read.map(({ table }) => [table.name, table] as const),
  ]);
  const blocked = new Map<string, Problem>();

  const readCheck = (table: Table, text: string, spot: Spot): Check | undefined => {
    const { place } = spot;
    try {
      return spot.attempt(() => ({
        condition: readPortably(given?.dialect, (dialect) =>
          readRule(text, tableScope(table, dialect, place)),
        ),
        text,
        place,
      }));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      blocked.set(table.name, {
        ...error.problem,
        cause: `${error.problem.cause}, in a check of ${table.name}`,
      });
      return undefined;
    }
  };
  for (const { table, json, spot } of read) {
    const foreignKeys = entriesOf(json.columns).flatMap(({ name, key, item: { references } }) =>
      references === undefined
        ? []
        : (readReference(table, name, references, schema, spot.at('columns', key, 'references')) ?? []),
    );
    const isNew = ({ columns, table: parent }: ForeignKey): boolean =>
      !table.foreignKeys.some((key) => key.table === parent && isDeepStrictEqual(key.columns, columns));
    const checks = (json.checks ?? []).flatMap(
      (text, at) => readCheck(table, text, spot.at('checks', at)) ?? [],
    );
    schema.set(table.name, {
      ...table,
      foreignKeys: [...table.foreignKeys, ...foreignKeys.filter(isNew)],
      checks: [...table.checks, ...checks],
    });
  }
  blockChildren(schema, blocked);
  return { schema, blocked };
}
