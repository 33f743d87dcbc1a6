import type { QueryRunner } from 'typeorm';
import type { Collation } from '../../model/domain';
import { groupBy } from '../../model/memo';
import type { Listing, StoredColumn, TableDefinition } from '../catalog';
import {
  coalescedIn,
  type CheckDescription,
  type TableDescription,
  type UniqueDescription,
} from '../description';
import { wordsIn } from '../sql-text';
import { doubleQuoted } from '../syntax';
import { partitioningOf, PARTITIONS, type PartitionRow } from './partitions';
import { parseSqlType } from '../sql-type';

/** SQL for the names, as a JSON array, of a table's columns with these numbers. */
export const columnNames = (table: string, numbers: string): string => `
  (SELECT coalesce(json_agg(a.attname ORDER BY u.position), '[]')
   FROM unnest(${numbers}) WITH ORDINALITY u(number, position)
   JOIN pg_attribute a ON a.attrelid = ${table} AND a.attnum = u.number)`;

// A column of a domain type takes the base type, NOT NULL, default and checks of that domain and of those under it.
// An identity owns its sequence; any other column names it in its default.
const COLUMNS = `
  WITH RECURSIVE layers (domain, layer, base, modifier, required, depth) AS (
    SELECT oid, oid, typbasetype, typtypmod, typnotnull, 0 FROM pg_type WHERE typtype = 'd'
    UNION ALL
    SELECT domain, t.oid, t.typbasetype, greatest(modifier, t.typtypmod), required OR t.typnotnull, depth + 1
    FROM layers JOIN pg_type t ON t.oid = base AND t.typtype = 'd'
  ), domains AS (SELECT DISTINCT ON (domain) * FROM layers ORDER BY domain, depth DESC)
  SELECT a.attrelid AS owner, a.attname AS name, NOT (a.attnotnull OR coalesce(m.required, false)) AS nullable,
    format_type(b.oid, greatest(a.atttypmod, m.modifier)) AS type,
    CASE WHEN m.depth > 0 THEN json_build_object('type', format_type(t.typbasetype, -1),
      'nullable', NOT (a.attnotnull OR t.typnotnull)) END AS outermost,
    coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault) AS expression,
    a.attgenerated <> '' AS generated, a.attidentity <> '' AS identity, nullif(o.collname, 'default') AS collation,
    CASE b.typcategory WHEN 'A' THEN rtrim(format_type(b.oid, NULL), '[]') || '[]' WHEN 'E' THEN 'enum'
      ELSE format_type(b.oid, NULL) END AS "typeName",
    a.attnotnull AND NOT a.atthasdef AND a.attidentity = '' AND t.typdefault IS NULL AS required,
    (SELECT min(s.seqrelid::regclass::text) FROM pg_depend p JOIN pg_sequence s ON s.seqrelid IN (p.objid, p.refobjid)
     WHERE b.typcategory IN ('N', 'S') AND p.refclassid = 'pg_class'::regclass AND (
       (p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid)
       OR (p.classid = 'pg_class'::regclass AND p.deptype = 'i' AND p.refobjid = a.attrelid AND p.refobjsubid = a.attnum)
    )) AS sequence,
    (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid IN (b.oid, b.typelem)) AS members,
    CASE WHEN m.domain IS NOT NULL THEN
      (SELECT json_agg(json_build_object('name', conname, 'sql', pg_get_expr(conbin, 0), 'depth', depth) ORDER BY conname)
       FROM layers JOIN pg_constraint ON contypid = layer AND contype = 'c' WHERE domain = t.oid) END AS checks
  FROM pg_attribute a
  JOIN pg_type t ON t.oid = a.atttypid
  LEFT JOIN domains m ON m.domain = t.oid
  JOIN pg_type b ON b.oid = coalesce(m.base, t.oid)
  LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
  LEFT JOIN pg_collation o ON o.oid = a.attcollation
  WHERE a.attrelid = ANY($1) AND a.attnum > 0 AND NOT a.attisdropped
  ORDER BY a.attnum`;

// Only PostgreSQL 18 and later have conenforced and conperiod, so they are read through JSON.
const CONSTRAINTS = `
  SELECT conrelid AS owner, conname AS name, contype AS kind, coninhcount > 0 AS inherited,
    ${columnNames('conrelid', 'conkey')} AS columns, condeferrable AS deferrable,
    CASE contype WHEN 'x' THEN pg_get_constraintdef(oid) ELSE pg_get_expr(conbin, conrelid) END AS sql,
    to_jsonb(c) -> 'conenforced' AS enforced, to_jsonb(c) -> 'conperiod' AS temporal
  FROM pg_constraint c WHERE conrelid = ANY($1) AND conparentid = 0 ORDER BY conname`;

// Only PostgreSQL 15 and later have indnullsnotdistinct. An index that is not ready is not written to.
const UNIQUES = `
  SELECT indrelid AS owner, c.relname AS name, pg_get_expr(indpred, indrelid) AS "where",
    ${columnNames('indrelid', '(indkey::int2[])[0:indnkeyatts - 1]')} AS columns,
    pg_get_expr(indexprs, indrelid) AS expressions, to_jsonb(i) -> 'indnullsnotdistinct' AS "nullsCollide",
    (SELECT coalesce(json_agg(pg_get_indexdef(indexrelid, k + 1, false)
        || CASE WHEN indcollation[k] <> a.attcollation THEN ' COLLATE ' || quote_ident(o.collname) ELSE '' END), '[]')
     FROM generate_series(0, indnkeyatts - 1) k
     LEFT JOIN pg_attribute a ON a.attrelid = indrelid AND a.attnum = indkey[k]
     LEFT JOIN pg_collation o ON o.oid = indcollation[k]
     WHERE indkey[k] = 0 OR indcollation[k] NOT IN (0, a.attcollation)) AS parts,
    indisprimary AS primary, indisready AS ready
  FROM pg_index i JOIN pg_class c ON c.oid = indexrelid
  WHERE indrelid = ANY($1) AND indisunique AND NOT c.relispartition ORDER BY c.relname`;

const TRIGGER_CONDITIONS = `
  SELECT tgrelid AS owner, tgname AS name, substring(pg_get_triggerdef(oid) FROM ' WHEN (.*) EXECUTE ') AS sql
  FROM pg_trigger WHERE tgrelid = ANY($1) AND tgqual IS NOT NULL ORDER BY tgname`;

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
  checks: (CheckDescription & { depth: number })[] | null;
  /** For a domain over a domain: what the outer one says by itself. */
  outermost: { type: string; nullable: boolean } | null;
}

interface ConstraintRow extends Owned {
  kind: string;
  columns: string[];
  sql: string;
  inherited: boolean;
  deferrable: boolean;
  enforced: boolean | null;
  temporal: boolean | null;
}

interface UniqueRow extends Owned {
  columns: string[];
  where: string | null;
  expressions: string | null;
  parts: string[];
  nullsCollide: boolean | null;
  primary: boolean;
  ready: boolean;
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

function domainChecks({ name: column, checks }: ColumnRow, deepest = Infinity): CheckDescription[] {
  return (checks ?? [])
    .filter(({ depth }) => depth <= deepest)
    .map(({ name, sql }) => ({
      name,
      sql: sql.replace(/'[^']*'|\bVALUE\b/g, (token) => (token === 'VALUE' ? doubleQuoted(column) : token)),
    }));
}

function describeCheck({ name, sql, enforced }: ConstraintRow): CheckDescription {
  return { name, sql, unenforced: enforced === false };
}

function describeUnique(row: UniqueRow, columns: readonly ColumnRow[]): UniqueDescription {
  const { name, expressions, parts } = row;
  const words = wordsIn(expressions ?? '');
  const inExpressions = columns.map((column) => column.name).filter((column) => words.includes(column));
  return {
    name,
    columns: [...new Set([...row.columns, ...inExpressions])],
    expressions: parts,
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
  const read = async <Row extends Owned>(sql: string, of = ids): Promise<Map<number, Row[]>> =>
    groupBy((await runner.query(sql, [of])) as Row[], (row) => row.owner);
  const allColumns = await read<ColumnRow>(COLUMNS);
  const allPartitions = await read<PartitionRow>(PARTITIONS);
  const withPartitions = [...ids, ...[...allPartitions.values()].flat().map(({ id }) => id)];
  const allConstraints = await read<ConstraintRow>(CONSTRAINTS, withPartitions);
  const allUniques = await read<UniqueRow>(UNIQUES, withPartitions);
  const triggerConditions = await read<Owned & { sql: string }>(TRIGGER_CONDITIONS);
  const constraintsOf = (id: number): ConstraintRow[] => allConstraints.get(id) ?? [];
  const ofKind = (id: number, kind: string): ConstraintRow[] =>
    constraintsOf(id).filter((row) => row.kind === kind);
  const described = (row: ColumnRow): StoredColumn =>
    describeColumn(row, collationOf(row.collation ?? undefined));

  return (id) => {
    const columns = allColumns.get(id) ?? [];
    const partitions = allPartitions.get(id) ?? [];
    const family = [id, ...partitions.map((partition) => partition.id)];
    const checks = ofKind(id, 'c').map(describeCheck);
    const indexes = (allUniques.get(id) ?? []).filter(({ primary }) => !primary);
    const uniquesIn = (rows: readonly UniqueRow[]): UniqueDescription[] =>
      rows.filter(({ ready }) => ready).map((row) => describeUnique(row, columns));
    const ownRules = (partition: number): Pick<TableDescription, 'checks' | 'uniques'> => ({
      checks: ofKind(partition, 'c')
        .filter(({ inherited }) => !inherited)
        .map(describeCheck),
      uniques: uniquesIn(allUniques.get(partition) ?? []),
    });
    return {
      columns: columns.map(described),
      primaryKey: ofKind(id, 'p')[0]?.columns ?? [],
      uniques: uniquesIn(indexes),
      checks: [...checks, ...columns.flatMap((row) => domainChecks(row))],
      exclusions: family.flatMap((member) => ofKind(member, 'x')).map(({ name, sql }) => ({ name, sql })),
      partitioning: partitioningOf(id, partitions, ownRules),
      looseKeys: family
        .flatMap((member) => ofKind(member, 'f'))
        .filter(({ enforced, temporal }) => enforced === false || temporal)
        .map((key) => key.columns),
      triggerConditions: triggerConditions.get(id)?.map(({ sql }) => sql),
      deferrable: family.flatMap(constraintsOf).some(({ deferrable }) => deferrable),
      firstRelease: {
        columns: columns.map((row) =>
          described(row.outermost ? { ...row, ...row.outermost, members: null } : row),
        ),
        uniques: indexes.map((row) => describeUnique(row, columns)),
        checks: [...checks, ...columns.flatMap((row) => domainChecks(row, 0))],
      },
    };
  };
}
