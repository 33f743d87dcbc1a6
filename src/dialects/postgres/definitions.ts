import type { QueryRunner } from 'typeorm';
import type { Collation } from '../../model/domain';
import { groupBy } from '../../model/memo';
import type { Listing, StoredColumn, TableDefinition } from '../catalog';
import { coalescedIn, type CheckDescription, type UniqueDescription } from '../description';
import { parseSqlType } from '../sql-type';

/** SQL for the names, as a JSON array, of a table's columns with these numbers. */
export const columnNames = (table: string, numbers: string): string => `
  (SELECT coalesce(json_agg(a.attname ORDER BY u.position), '[]')
   FROM unnest(${numbers}) WITH ORDINALITY u(number, position)
   JOIN pg_attribute a ON a.attrelid = ${table} AND a.attnum = u.number)`;

// A column of a domain type takes the domain's base type, NOT NULL, default and checks.
// An identity owns its sequence; any other column names it in its default.
const COLUMNS = `
  SELECT a.attrelid AS owner, a.attname AS name, NOT (a.attnotnull OR t.typnotnull) AS nullable,
    format_type(b.oid, greatest(a.atttypmod, t.typtypmod)) AS type,
    coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault) AS expression,
    a.attgenerated <> '' AS generated, a.attidentity <> '' AS identity, nullif(o.collname, 'default') AS collation,
    CASE b.typcategory WHEN 'A' THEN rtrim(format_type(b.oid, NULL), '[]') || '[]' WHEN 'E' THEN 'enum'
      ELSE format_type(b.oid, NULL) END AS "typeName",
    a.attnotnull AND NOT a.atthasdef AND a.attidentity = '' AND t.typdefault IS NULL AS required,
    (SELECT min(s.seqrelid::regclass::text) FROM pg_depend p JOIN pg_sequence s ON s.seqrelid IN (p.objid, p.refobjid)
     WHERE b.typcategory = 'N' AND p.refclassid = 'pg_class'::regclass AND (
       (p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid)
       OR (p.classid = 'pg_class'::regclass AND p.deptype = 'i' AND p.refobjid = a.attrelid AND p.refobjsubid = a.attnum)
    )) AS sequence,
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
  SELECT conrelid AS owner, conname AS name, contype AS kind,
    ${columnNames('conrelid', 'conkey')} AS columns,
    pg_get_expr(conbin, conrelid) AS sql
  FROM pg_constraint WHERE conrelid = ANY($1) AND conparentid = 0`;

// Only PostgreSQL 15 and later have indnullsnotdistinct, so it is read through JSON.
const UNIQUES = `
  SELECT indrelid AS owner, c.relname AS name, pg_get_expr(indpred, indrelid) AS "where",
    ${columnNames('indrelid', '(indkey::int2[])[0:indnkeyatts - 1]')} AS columns,
    pg_get_expr(indexprs, indrelid) AS expressions, to_jsonb(i) -> 'indnullsnotdistinct' AS "nullsCollide"
  FROM pg_index i JOIN pg_class c ON c.oid = indexrelid
  WHERE indrelid = ANY($1) AND indisunique AND NOT indisprimary`;

interface Owned {
  owner: number;
  name: string;
}

interface ColumnRow extends Owned {
  nullable: boolean;
  type: string;
  typeName: string;
  required: boolean;
  sequence: string | null;
  expression: string | null;
  generated: boolean;
  identity: boolean;
  collation: string | null;
  members: string[] | null;
  checks: Record<string, string> | null;
}

interface ConstraintRow extends Owned {
  kind: string;
  columns: string[];
  sql: string;
}

interface UniqueRow extends Owned {
  columns: string[];
  where: string | null;
  expressions: string | null;
  nullsCollide: boolean | null;
}

function describeColumn(row: ColumnRow, collation: Collation): StoredColumn {
  const type = parseSqlType(row.type, collation);
  const expression = row.expression ?? undefined;
  const increment = row.identity || expression?.startsWith('nextval(');
  return {
    name: row.name,
    type: row.members ? { ...type, name: 'enum', members: row.members } : type,
    typeName: row.typeName,
    nullable: row.nullable,
    required: row.required,
    generated: row.generated,
    sequence: row.sequence ?? undefined,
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

/** Reads the columns and constraints of the tables with these ids, and gives a way to look them up. */
export async function readDefinitions(
  runner: QueryRunner,
  ids: readonly number[],
  collationOf: Listing['collationOf'],
): Promise<(id: number) => Omit<TableDefinition, 'name' | 'path' | 'foreignKeys'>> {
  const read = async <Row extends Owned>(sql: string): Promise<Map<number, Row[]>> =>
    groupBy((await runner.query(sql, [ids])) as Row[], (row) => row.owner);
  const allColumns = await read<ColumnRow>(COLUMNS);
  const allConstraints = await read<ConstraintRow>(CONSTRAINTS);
  const allUniques = await read<UniqueRow>(UNIQUES);

  return (id) => {
    const columns = allColumns.get(id) ?? [];
    const constraints = groupBy(allConstraints.get(id) ?? [], (row) => row.kind);
    return {
      columns: columns.map((row) => describeColumn(row, collationOf(row.collation ?? undefined))),
      primaryKey: constraints.get('p')?.[0]?.columns ?? [],
      uniques: (allUniques.get(id) ?? []).map((row) => describeUnique(row, columns)),
      checks: [...(constraints.get('c') ?? []), ...columns.flatMap(domainChecks)],
      exclusions: (constraints.get('x') ?? []).map((row) => row.name),
    };
  };
}
