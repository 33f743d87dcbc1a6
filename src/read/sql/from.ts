import type { JoinExpr, Node, RangeVar } from 'libpg-query';
import type { Source } from '../../model/query';
import type { Schema, Table } from '../../model/schema';
import { didYouMean, findName } from '../suggest';
import { mistake, unsupported } from '../typing/errors';
import { namesOf } from './term';

/** A table of FROM, with its join condition still unread. */
export interface Joined {
  readonly alias: string;
  readonly table: Table;
  readonly join: Source['join'];
  readonly on?: Node;
  readonly using?: readonly string[];
}

function readTable({ schemaname, relname = '', alias }: RangeVar, schema: Schema): Joined {
  const written = schemaname === undefined ? relname : `${schemaname}.${relname}`;
  const isDefault = schemaname === 'public' || schemaname === 'main';
  const table = schema.get(
    findName(written, schema) ?? (isDefault ? findName(relname, schema) : undefined) ?? written,
  );
  if (!table) {
    const fix = didYouMean(written, schema.keys()) ?? 'If it is a view, search the tables that it reads.';
    throw mistake(`There is no table "${written}"`, fix);
  }
  if (alias?.colnames) throw unsupported('An alias that renames columns');
  return {
    alias: alias?.aliasname ?? (schemaname === undefined ? table.name : relname),
    table,
    join: 'inner',
  };
}

function readJoin(join: JoinExpr, schema: Schema, isFirst: boolean): Joined[] {
  const { jointype, larg, rarg, quals, usingClause, isNatural, alias } = join;
  if (isNatural) throw unsupported('NATURAL JOIN', 'Write its condition with ON.');
  if (jointype === 'JOIN_FULL') throw unsupported('FULL JOIN');
  const swapped = jointype === 'JOIN_RIGHT';
  const [before, added] = swapped ? [rarg, larg] : [larg, rarg];
  const [joined, ...nested] = readItem(added, schema, false);
  if (swapped && (nested.length > 0 || !isFirst))
    throw unsupported('RIGHT JOIN after more than one table', 'Use LEFT JOIN.');
  if (!joined || nested.length > 0 || alias) throw unsupported('A join in parentheses');
  const kind = jointype === 'JOIN_INNER' ? 'inner' : 'left';
  return [
    ...readItem(before, schema, isFirst),
    { ...joined, join: kind, on: quals, using: namesOf(usingClause) },
  ];
}

function readItem(node: Node | undefined, schema: Schema, isFirst: boolean): Joined[] {
  if (node && 'RangeVar' in node) return [readTable(node.RangeVar, schema)];
  if (node && 'JoinExpr' in node) return readJoin(node.JoinExpr, schema, isFirst);
  throw unsupported('A subquery or a function in FROM');
}

/** The tables in the order in which they are joined. */
export function readFrom(items: readonly Node[], schema: Schema): Joined[] {
  if (items.length === 0) throw unsupported('A SELECT with no FROM', 'Write its condition as a guard.');
  return items.flatMap((item, at) => readItem(item, schema, at === 0));
}
