import type { QueryRunner } from 'typeorm';
import { select } from '../syntax';
import type { Definition, SchemaDump } from '../workers';
import { syntax } from './syntax';

const { quote, literal } = syntax;

// Triggers on one event fire in the order in which they were created.
const OBJECTS = `
  SELECT CAST(name AS BINARY) AS name, kind FROM (
    SELECT CONVERT(table_name USING utf8mb4) COLLATE utf8mb4_bin AS name, 0 AS position,
      CASE table_type WHEN 'VIEW' THEN 'VIEW' WHEN 'SEQUENCE' THEN 'SEQUENCE' ELSE 'TABLE' END AS kind
    FROM information_schema.tables WHERE table_schema = DATABASE()
    UNION ALL SELECT routine_name, 0, IF(routine_type = 'FUNCTION', 'FUNCTION', 'PROCEDURE')
    FROM information_schema.routines WHERE routine_schema = DATABASE() AND routine_type IN ('FUNCTION', 'PROCEDURE')
    UNION ALL SELECT trigger_name, action_order, 'TRIGGER'
    FROM information_schema.triggers WHERE trigger_schema = DATABASE()
  ) AS objects ORDER BY FIELD(kind, 'SEQUENCE', 'TABLE', 'FUNCTION', 'PROCEDURE', 'VIEW', 'TRIGGER'), position, name`;

const NAME = String.raw`\x60(?:[^\x60]|\x60\x60)+\x60|"[^"]+"|[\w$\u0080-\uffff]+`;
const TEXT_OR_COMMENT = String.raw`'(?:[^'\\]|\\.)*'|/\*.*?\*/|(?:#|--\s)[^\n]*`;
/** A text, a comment, or a name. For a name before a dot, it captures that name and the next. */
const TOKEN = new RegExp(String.raw`${TEXT_OR_COMMENT}|(${NAME})(?=\s*\.\s*(${NAME})|)`, 'gs');
/** Only an administrator may name another account as the definer. */
const DEFINER = new RegExp(String.raw`^(CREATE (?:ALGORITHM=\w+ )?)DEFINER=(?:${NAME})(?:@(?:${NAME}))? `);

function unquoted(name: string): string {
  return (/^[`"]/.test(name) ? name.slice(1, -1).replaceAll('``', '`') : name).toLowerCase();
}

/** Where `sql` names one of the original's objects with its database, makes it name the copy's. */
function retarget(sql: string, original: string, copy: string, objects: ReadonlySet<string>): string {
  return sql.replace(TOKEN, (token, first?: string, second?: string) =>
    first && second && unquoted(first) === original.toLowerCase() && objects.has(unquoted(second))
      ? quote(copy)
      : token,
  );
}

async function sequenceValue(runner: QueryRunner, name: string): Promise<string[]> {
  const rows = await select<{ next: string }>(
    runner,
    `SELECT CAST(next_not_cached_value AS CHAR) AS next FROM ${quote(name)}`,
  );
  return rows.map(({ next }) => `DO SETVAL(${quote(name)}, ${next}, 0)`);
}

/** The definitions that make the empty database `copy` like the runner's. */
export async function dumpSchema(runner: QueryRunner, copy: string): Promise<SchemaDump> {
  const original = (await runner.getCurrentDatabase()) ?? '';
  const objects = (await select<{ name: Buffer; kind: string }>(runner, OBJECTS)).map(({ name, kind }) => ({
    name: name.toString(),
    kind,
  }));
  const names = new Set(objects.map(({ name }) => name.toLowerCase()));
  const [beforeRows, afterRows]: [Definition[], Definition[]] = [[], []];
  for (const { name, kind } of objects) {
    // Without the privilege to read a definition, the statement fails or gives NULL.
    const [shown = {}] = await select<Record<string, string | null>>(
      runner,
      `SHOW CREATE ${kind} ${quote(name)}`,
    ).catch(() => []);
    const sql = Object.entries(shown).find(([column]) => /^(Create |SQL Original)/.test(column))?.[1];
    (kind === 'TRIGGER' ? afterRows : beforeRows).push({
      object: `${kind.toLowerCase()} ${name}`,
      statements: sql
        ? [
            // A routine or trigger keeps the mode that it was created in.
            `SET sql_mode = ${literal(shown.sql_mode ?? '')}`,
            retarget(sql.replace(DEFINER, '$1'), original, copy, names),
            ...(kind === 'SEQUENCE' ? await sequenceValue(runner, name) : []),
          ]
        : undefined,
    });
  }
  return { beforeRows, afterRows };
}
