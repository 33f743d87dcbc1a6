import { getMetadataArgsStorage, type DataSource, type EntityMetadata } from 'typeorm';

type ColumnMetadata = EntityMetadata['columns'][number];

/** The classes, or names of entity schemas, that declare a column, a relation or an embedded with this name. */
export function targetsDeclaring(property: string): unknown[] {
  const { columns, relations, embeddeds } = getMetadataArgsStorage();
  return [columns, relations, embeddeds].flatMap((all) =>
    all.filter((args) => args.propertyName === property).map((args) => args.target),
  );
}

/** Whether a column's decorator, on a target that passes the test, makes it NOT NULL with no default. */
export function isDeclaredRequired(property: string, isTarget: (target: unknown) => boolean): boolean {
  const args = getMetadataArgsStorage().columns.findLast(
    ({ target, propertyName }) => propertyName === property && isTarget(target),
  );
  return args?.mode === 'regular' && !args.options.nullable && args.options.default === undefined;
}

/** The type and length that the driver would create a column with. */
export function createdType(
  { driver }: DataSource,
  column: ColumnMetadata,
): { name: string; length: number | undefined } {
  const name: unknown = driver.normalizeType(column);
  return {
    name: typeof name === 'string' ? name.toLowerCase() : 'blob',
    length: Number(driver.getColumnLength(column)) || undefined,
  };
}

/** The schema or the database in front of an entity's table name. Each driver heeds at most one of the two. */
export function tablePrefix(
  { driver }: DataSource,
  { schema, database, tableName }: EntityMetadata,
): string | undefined {
  const path = driver.buildTableName(tableName, schema, database);
  return [schema, database].find((name) => name && path === `${name}.${tableName}`);
}

/** What the decorators say of an entity class, before any data source has built its metadata. */
export function declaredEntity(
  value: unknown,
): { name: string; type: string; relations: number } | undefined {
  const { tables, relations } = getMetadataArgsStorage();
  const table = tables.find(({ target }) => target === value);
  if (typeof table?.target !== 'function') return undefined;
  const own = relations.filter(({ target }) => target === value);
  return { name: table.target.name, type: table.type, relations: own.length };
}
