import type { DataSource } from 'typeorm';
import type { Collation } from '../../model/domain';
import { groupBy } from '../../model/memo';
import {
  coalescedIn,
  qualifiedName,
  type Catalog,
  type CheckDescription,
  type ColumnDescription,
  type TableDescription,
  type UniqueDescription,
} from './description';
import { parseSqlType } from './sql-type';

const TABLES = `
  SELECT c.oid AS id, n.nspname AS schema, c.relname AS name
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'f') AND NOT c.relispartition
    AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'`;

const names = (table: string, numbers: string): string => `
  (SELECT coalesce(json_agg(a.attname ORDER BY u.position), '[]')
   FROM unnest(${numbers}) WITH ORDINALITY u(number, position)
   JOIN pg_attribute a ON a.attrelid = ${table} AND a.attnum = u.number)`;

// A column of a domain type takes the domain's base type, NOT NULL, default and checks.
const COLUMNS = `
  SELECT a.attrelid AS owner, a.attname AS name, NOT (a.attnotnull OR t.typnotnull) AS nullable,
    format_type(b.oid, greatest(a.atttypmod, t.typtypmod)) AS type,
    coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault) AS expression,
    a.attgenerated <> '' AS generated, a.attidentity <> '' AS identity, nullif(o.collname, 'default') AS collation,
    (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid IN (b.oid, b.typelem)) AS members,
    (SELECT json_object_agg(conname, pg_get_expr(conbin, 0)) FROM pg_constraint
     WHERE t.typtype = 'd' AND contypid = t.oid AND contype = 'c') AS checks
  FROM pg_attribute a
  JOIN pg_type t ON t.oid = a.atttypid
  JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
  LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
  LEFT JOIN pg_collation o ON o.oid = a.attcollation
  WHERE a.attrelid = ANY($1) AND a.attnum > 0 AND NOT a.attisdropped
  ORDER BY a.attnum`;

const CONSTRAINTS = `
  SELECT conrelid AS owner, conname AS name, contype AS kind, confrelid AS parent,
    ${names('conrelid', 'conkey')} AS columns, ${names('confrelid', 'confkey')} AS "references",
    pg_get_expr(conbin, conrelid) AS sql
  FROM pg_constraint WHERE conrelid = ANY($1) AND conparentid = 0`;

// Only PostgreSQL 15 and later have indnullsnotdistinct, so it is read through JSON.
const UNIQUES = `
  SELECT indrelid AS owner, c.relname AS name, pg_get_expr(indpred, indrelid) AS "where",
    ${names('indrelid', '(indkey::int2[])[0:indnkeyatts - 1]')} AS columns,
    pg_get_expr(indexprs, indrelid) AS expressions, to_jsonb(i) -> 'indnullsnotdistinct' AS "nullsCollide"
  FROM pg_index i JOIN pg_class c ON c.oid = indexrelid
  WHERE indrelid = ANY($1) AND indisunique AND NOT indisprimary`;

const SETTINGS = `
  SELECT current_schema() AS schema,
    (SELECT coalesce(json_agg(collname), '[]') FROM pg_collation WHERE NOT collisdeterministic) AS caseless,
    CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'C' ELSE datcollate::text END AS collation
  FROM pg_database d WHERE datname = current_database()`;

interface Settings {
  schema: string;
  collation: string;
  caseless: string[];
}

interface Owned {
  owner: number;
  name: string;
}

interface ColumnRow extends Owned {
  nullable: boolean;
  type: string;
  expression: string | null;
  generated: boolean;
  identity: boolean;
  collation: string | null;
  members: string[] | null;
  checks: Record<string, string> | null;
}

interface ConstraintRow extends Owned {
  kind: string;
  parent: number;
  columns: string[];
  references: string[];
  sql: string;
}

interface UniqueRow extends Owned {
  columns: string[];
  where: string | null;
  expressions: string | null;
  nullsCollide: boolean | null;
}

function describeColumn(row: ColumnRow, collation: Collation): ColumnDescription {
  const type = parseSqlType(row.type, collation);
  const expression = row.expression ?? undefined;
  const increment = row.identity || expression?.startsWith('nextval(');
  return {
    name: row.name,
    type: row.members ? { ...type, name: 'enum', members: row.members } : type,
    nullable: row.nullable,
    increment,
    ...(row.generated ? { generatedAs: expression } : !increment && { default: expression }),
  };
}

function domainChecks({ name: column, checks }: ColumnRow): CheckDescription[] {
  const quoted = `"${column.replaceAll('"', '""')}"`;
  return Object.entries(checks ?? {}).map(([name, sql]) => ({
    name,
    sql: sql.replace(/'[^']*'|\bVALUE\b/g, (token) => (token === 'VALUE' ? quoted : token)),
  }));
}

function describeUnique(row: UniqueRow, columns: readonly ColumnRow[]): UniqueDescription {
  const { name, expressions } = row;
  const words = expressions?.match(/'[^']*'|"[^"]*"|\w+/g)?.map((word) => word.replaceAll('"', '')) ?? [];
  const inExpressions = columns.map((column) => column.name).filter((column) => words.includes(column));
  return {
    name,
    columns: [...new Set([...row.columns, ...inExpressions])],
    where: row.where ?? undefined,
    nullsEqual: row.nullsCollide ? [...row.columns, ...inExpressions] : coalescedIn(expressions ?? ''),
    ...(expressions !== null && { stricter: `compares ${expressions}` }),
  };
}

export async function inspectPostgres(dataSource: DataSource): Promise<Catalog> {
  const [settings] = await dataSource.query<[Settings]>(SETTINGS);
  const home = dataSource.driver.schema ?? settings.schema;
  const collationOf = (name = settings.collation): Collation => {
    if (settings.caseless.includes(name)) return 'caseless';
    return /^(C|POSIX|ucs_basic|pg_c_utf8)(\.|$)/.test(name) ? 'binary' : 'locale';
  };

  const found = await dataSource.query<{ id: number; schema: string; name: string }[]>(TABLES);
  const nameOf = new Map(found.map(({ id, schema, name }) => [id, qualifiedName(schema, name, home)]));
  const read = async <Row extends Owned>(sql: string): Promise<Map<number, Row[]>> =>
    groupBy(await dataSource.query<Row[]>(sql, [[...nameOf.keys()]]), (row) => row.owner);
  const allColumns = await read<ColumnRow>(COLUMNS);
  const allConstraints = await read<ConstraintRow>(CONSTRAINTS);
  const allUniques = await read<UniqueRow>(UNIQUES);

  const tables = found.map(({ id, schema, name }): TableDescription => {
    const columns = allColumns.get(id) ?? [];
    const constraints = groupBy(allConstraints.get(id) ?? [], (row) => row.kind);
    return {
      name: qualifiedName(schema, name, home),
      path: `${schema}.${name}`,
      columns: columns.map((row) => describeColumn(row, collationOf(row.collation ?? undefined))),
      primaryKey: constraints.get('p')?.[0]?.columns ?? [],
      uniques: (allUniques.get(id) ?? []).map((row) => describeUnique(row, columns)),
      foreignKeys: (constraints.get('f') ?? []).flatMap((row) => {
        const table = nameOf.get(row.parent);
        return table === undefined ? [] : { columns: row.columns, table, references: row.references };
      }),
      checks: [...(constraints.get('c') ?? []), ...columns.flatMap(domainChecks)],
      exclusions: (constraints.get('x') ?? []).map((row) => row.name),
    };
  });
  return { tables, home, collationOf };
}
