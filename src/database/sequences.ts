import type { QueryRunner } from 'typeorm';
import type { TableRows } from './table-rows';
import { dialectOf, syntaxOf } from '../dialects';

/**
 * Statements that move PostgreSQL's sequences past the written keys; the other databases do that by themselves.
 * None moves a sequence back. A restart is undone by a rollback, so `setval`, which is not, is only for a role
 * that does not own the sequence.
 */
export function sequenceMoves(runner: QueryRunner, contents: readonly TableRows[]): string[] {
  const { quote, literal } = syntaxOf(runner);
  return contents.flatMap(({ target: { stored } }) =>
    stored.columns.flatMap(({ name, sequence }) => {
      if (!sequence || dialectOf(runner).name !== 'postgres') return [];
      const block = `DECLARE free bigint; owned boolean;
BEGIN
  SELECT used.top + 1, pg_has_role(c.relowner, 'USAGE') INTO free, owned
  FROM (SELECT max(t.${quote(name)})::bigint AS top FROM ${stored.sql} t) used, ${sequence} s, pg_sequence p, pg_class c
  WHERE p.seqrelid = ${literal(sequence)}::regclass AND c.oid = p.seqrelid AND p.seqincrement > 0
    AND used.top >= s.last_value + s.is_called::int AND used.top < p.seqmax;
  IF owned THEN EXECUTE ${literal(`ALTER SEQUENCE ${sequence} RESTART WITH `)} || free;
  ELSIF FOUND THEN PERFORM setval(${literal(sequence)}, free, false);
  END IF;
END`;
      let tag = '$$';
      while (block.includes(tag)) tag = `$_${tag.slice(1)}`;
      return [`DO ${tag} ${block} ${tag}`];
    }),
  );
}

export async function moveSequences(runner: QueryRunner, contents: readonly TableRows[]): Promise<void> {
  for (const statement of sequenceMoves(runner, contents)) await runner.query(statement);
}
