import type { QueryRunner } from 'typeorm';
import { groupBy } from '../../model/memo';
import {
  onDeleteOf,
  type ListedTable,
  type Listing,
  type MaterializedView,
  type Routine,
  type StoredForeignKey,
  type Trigger,
} from '../catalog';
import { qualifiedName } from '../description';
import { select } from '../syntax';
import { readCollations } from './collations';
import { columnNames, readDefinitions } from './definitions';

const OWN_SCHEMA = `n.nspname !~ '^(pg_|information_schema$)'`;

/** A partition's keys and triggers count as those of the table at the top of its tree. */
const rootOf = (id: string): string => `coalesce(pg_partition_root(${id})::oid, ${id})`;

const TABLES = `
  SELECT c.oid AS id, n.nspname AS schema, c.relname AS "bareName", pg_table_is_visible(c.oid) AS "onSearchPath",
    c.relkind = 'f' AS foreign,
    NOT EXISTS (
      SELECT FROM pg_foreign_table f JOIN pg_foreign_server s ON s.oid = f.ftserver
      JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw
      WHERE f.ftrelid = c.oid AND w.fdwname NOT IN ('postgres_fdw', 'file_fdw')
    ) AS transactional,
    CASE WHEN NOT (has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')) THEN 'none'
      WHEN row_security_active(c.oid) THEN 'some' ELSE 'all' END AS readable
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'f') AND NOT c.relispartition AND ${OWN_SCHEMA}`;

const rowsOf = (id: string): string => `
  CASE WHEN ${rootOf(id)} <> ${id} THEN
    format('tableoid IN (SELECT relid FROM pg_partition_tree(%s::oid::regclass))', ${id}) END`;

// As in `ON DELETE SET NULL (owner)`. The catalog has that column only from PostgreSQL 15.
const SET_COLUMNS = `coalesce(translate(to_jsonb(k) ->> 'confdelsetcols', '[]', '{}')::int2[], conkey)`;

const FOREIGN_KEYS = `
  SELECT ${rootOf('conrelid')} AS owner, ${rootOf('confrelid')} AS parent,
    CASE confdeltype WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' END AS action,
    ${columnNames('conrelid', SET_COLUMNS)} AS "setColumns",
    ${columnNames('conrelid', 'conkey')} AS columns, ${columnNames('confrelid', 'confkey')} AS "references",
    ${rowsOf('conrelid')} AS "childFilter", ${rowsOf('confrelid')} AS "parentFilter"
  FROM pg_constraint k WHERE contype = 'f' AND conparentid = 0 ORDER BY oid`;

// A delete on a table also fires the triggers of the tables that inherit from it. Partitions are such tables.
// Triggers that are disabled, or that fire only on a replica, are left out.
const TRIGGERS = `
  WITH RECURSIVE family (owner, member) AS (
    SELECT oid, oid FROM pg_class WHERE relkind IN ('r', 'p', 'f', 'v') AND NOT relispartition
    UNION SELECT owner, inhrelid FROM family JOIN pg_inherits ON inhparent = member
  ), fired (relation, kind, name, enabled, body) AS (
    SELECT tgrelid, 'TRIGGER', tgname, tgenabled, tgfoid::regproc::text || '()' FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL
    SELECT ev_class, 'RULE', rulename, ev_enabled, substring(pg_get_ruledef(oid) FROM ' DO .*')
    FROM pg_rewrite WHERE ev_type <> '1'
  )
  SELECT owner, name, body, pg_has_role(c.relowner, 'USAGE') AS owned,
    format('ALTER TABLE ONLY %s DISABLE %s %I', c.oid::regclass, kind, name) AS off,
    format('ALTER TABLE ONLY %s ENABLE %s%s %I', c.oid::regclass, CASE enabled WHEN 'A' THEN 'ALWAYS ' END, kind, name)
      AS "on"
  FROM fired JOIN family ON member = relation JOIN pg_class c ON c.oid = relation
  WHERE enabled IN ('O', 'A') ORDER BY name`;

// These extensions' functions work on a connection of their own, which a rollback does not reach.
const AUTONOMOUS = `p.proname ~ '^(dblink(_exec|_send_query|_open)?|pg_background_launch)$'`;

const ROUTINES = `
  SELECT p.proname AS name, CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END AS kind,
    ${AUTONOMOUS} AS irreversible, coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid)) AS body
  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
  WHERE ${OWN_SCHEMA} AND p.prokind IN ('f', 'p') AND (l.lanname NOT IN ('c', 'internal') OR ${AUTONOMOUS})`;

const VIEWS = `
  SELECT c.oid AS id, c.relname AS name, 'view' AS kind, pg_get_viewdef(c.oid) AS body
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'v' AND ${OWN_SCHEMA}`;

const MATERIALIZED_VIEWS = `
  WITH RECURSIVE direct (reader, source) AS (
    SELECT r.ev_class, d.refobjid FROM pg_rewrite r
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
    WHERE r.ev_type = '1' AND d.refobjid <> r.ev_class
  ), reads (reader, source) AS (
    SELECT reader, source FROM direct JOIN pg_class c ON c.oid = reader AND c.relkind = 'm'
    UNION SELECT reads.reader, direct.source FROM reads JOIN direct ON direct.reader = reads.source
  )
  SELECT c.oid AS id, n.nspname AS schema, c.relname AS "bareName", c.oid::regclass::text AS sql,
    (SELECT coalesce(json_agg(${rootOf('source')}::bigint), '[]') FROM reads WHERE reader = c.oid) AS sources,
    CASE WHEN current_setting('server_version_num')::int >= 170000 THEN has_table_privilege(c.oid, 'MAINTAIN')
      ELSE pg_has_role(c.relowner, 'USAGE') END AS refreshable
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'm'`;

interface Relation {
  id: number;
  schema: string;
  bareName: string;
}

type TableRow = Relation & Pick<ListedTable, 'onSearchPath' | 'foreign' | 'transactional' | 'readable'>;
type ViewRow = Relation & Pick<MaterializedView, 'sql' | 'refreshable'> & { sources: number[] };

interface ForeignKeyRow extends Pick<StoredForeignKey, 'columns' | 'references'> {
  action: string | null;
  setColumns: string[];
  owner: number;
  parent: number;
  childFilter: string | null;
  parentFilter: string | null;
}

interface TriggerRow {
  owner: number;
  name: string;
  body: string;
  owned: boolean;
  off: string;
  on: string;
}

function describeTrigger({ name, body, owned, off, on }: TriggerRow): Trigger {
  return { name, body, toggle: owned ? { off, on } : undefined };
}

export async function introspect(runner: QueryRunner): Promise<Listing> {
  const [session] = await select<{ schema: string }>(runner, 'SELECT current_schema() AS schema');
  const home = runner.connection.driver.schema ?? session?.schema;
  const collationOf = await readCollations(runner);
  const found = await select<TableRow>(runner, TABLES);
  const views = await select<ViewRow>(runner, MATERIALIZED_VIEWS);
  const nameOf = ({ schema, bareName }: Relation): string => qualifiedName(schema, bareName, home);
  const names = new Map([...found, ...views].map((relation) => [relation.id, nameOf(relation)]));
  const definitionOf = await readDefinitions(runner, [...names.keys()], collationOf);
  const foreignKeys = groupBy(await select<ForeignKeyRow>(runner, FOREIGN_KEYS), ({ owner }) => owner);
  const triggers = groupBy(await select<TriggerRow>(runner, TRIGGERS), ({ owner }) => owner);

  const describeKey = (row: ForeignKeyRow): StoredForeignKey[] => {
    const { columns, references, action, setColumns, childFilter, parentFilter } = row;
    const table = names.get(row.parent);
    const filters = { childFilter: childFilter ?? undefined, parentFilter: parentFilter ?? undefined };
    const onDelete = onDeleteOf(action ?? undefined, setColumns);
    return table === undefined ? [] : [{ columns, table, references, onDelete, ...filters }];
  };
  const tables = found.map((row): ListedTable => ({
    ...row,
    ...definitionOf(row.id),
    name: nameOf(row),
    path: `${row.schema}.${row.bareName}`,
    foreignKeys: (foreignKeys.get(row.id) ?? []).flatMap(describeKey),
    triggers: (triggers.get(row.id) ?? []).map(describeTrigger),
  }));
  const plainViews = (await select<Routine & { id: number }>(runner, VIEWS)).map(({ id, ...view }) => ({
    ...view,
    triggers: (triggers.get(id) ?? []).map(describeTrigger),
  }));
  return {
    tables,
    routines: [...(await select<Routine>(runner, ROUTINES)), ...plainViews],
    materializedViews: views.map((view) => ({
      ...view,
      name: nameOf(view),
      reads: view.sources.flatMap((id) => names.get(id) ?? []),
    })),
    home,
    caseless: false,
    partial: false,
    collationOf,
  };
}
