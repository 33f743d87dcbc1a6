import type { Alias, JoinExpr, Node, RangeVar } from 'libpg-query';
import { grammarOf } from '../../../dialects/portable';
import { and, conjuncts, narrowed, not, TRUE, typeOf, type Expr } from '../../../model/expression';
import { identityOf, selectFrom, type Query, type Source } from '../../../model/query';
import { columnOf, type Table } from '../../../model/schema';
import { didYouMean, findName } from '../../suggest';
import { columnRef, comparison, type Operand } from '../../typing';
import { mistake, unsupported } from '../../typing/errors';
import { readConditionNode } from '../expression';
import { parse } from '../parse';
import { isLocal, locateColumn, type Named, type SqlScope } from '../scope';
import { anyHit } from '../subqueries';
import { namesOf, operandOf, valueOf, type Term } from '../term';
import type { Block, Copies, Output } from './block';
import { scopeWith, type Surroundings } from './statement';

export interface Range extends Named {
  readonly isTable: boolean;
  readonly read: (column: string) => Term;
}

/** One block of what FROM joins, with the names that it offers. */
export interface Joined {
  readonly query: Query;
  /** By the alias as it was written. */
  readonly ranges: ReadonlyMap<string, Range>;
  /** The columns that were joined with USING. */
  readonly shared: ReadonlySet<string>;
}

const NO_TABLES: Joined = {
  query: { from: [], where: TRUE, distinct: false },
  ranges: new Map(),
  shared: new Set(),
};

export function columnsOf(
  { ranges, shared }: Omit<Joined, 'query'>,
  { outer }: Surroundings,
): SqlScope['column'] {
  return (path) => {
    if (outer && !isLocal(path, ranges)) return outer(path);
    const { table, column } = locateColumn(path, ranges, shared);
    return table.read(column);
  };
}

function ofTable(table: Table, written: string, { statement }: Surroundings): Joined {
  const alias = statement.newAlias(written);
  const read = (name: string): Term => {
    const column = columnOf(table, name);
    return statement.scope.columnRef?.(alias, table, column) ?? columnRef(alias, column);
  };
  const range = { name: table.name, columns: table.columns, isTable: true, read };
  return {
    query: selectFrom(table.name, TRUE, alias),
    ranges: new Map([[written, range]]),
    shared: new Set(),
  };
}

/** The blocks of a derived table. They all have the first one's names for their columns. */
function ofBlocks(blocks: readonly Block[], name: string, alias: Alias | undefined): Joined[] {
  const renamed = namesOf(alias?.colnames);
  const names = blocks[0]?.outputs().map((output, at) => renamed[at] ?? output.name) ?? [];
  return blocks.map((block) => {
    const outputs = block.outputs();
    const read = (column: string): Term => (outputs[names.indexOf(column)] as Output).read();
    const range = { name, columns: new Map(names.map((each) => [each, each])), isTable: false, read };
    return { query: block.query, ranges: new Map([[alias?.aliasname ?? name, range]]), shared: new Set() };
  });
}

function readTable({ schemaname, relname = '', alias }: RangeVar, surroundings: Surroundings): Joined[] {
  const { named, statement, readSelect } = surroundings;
  const { schema, view, dialect } = statement.scope;
  const written = schemaname === undefined ? relname : `${schemaname}.${relname}`;
  const common = named.get(findName(written, named) ?? written);
  if (common) return ofBlocks(common(), relname, alias);
  const isDefault = schemaname === 'public' || schemaname === 'main';
  const table = schema.get(
    findName(written, schema) ?? (isDefault ? findName(relname, schema) : undefined) ?? written,
  );
  if (table && alias?.colnames) throw unsupported("An alias that renames a table's columns");
  if (table)
    return [
      ofTable(table, alias?.aliasname ?? (schemaname === undefined ? table.name : relname), surroundings),
    ];
  const definition = view?.(written);
  if (definition === undefined) {
    const fix = didYouMean(written, schema.keys()) ?? 'If it is a view, search the tables that it reads.';
    throw mistake(`There is no table "${written}"`, fix);
  }
  const parsed = parse('', definition, grammarOf(dialect));
  return ofBlocks(
    readSelect(parsed.select, { statement, parsed, named: new Map(), readSelect }),
    relname,
    alias,
  );
}

function namesOfBoth(left: Joined, right: Joined, using: readonly string[] = []): Omit<Joined, 'query'> {
  const twice = [...right.ranges.keys()].find((alias) => left.ranges.has(alias));
  if (twice !== undefined) throw mistake(`"${twice}" is in FROM twice`, 'Give each its own alias.');
  const joined = using.map((name) => locateColumn([name], right.ranges, right.shared).column);
  return {
    ranges: new Map([...left.ranges, ...right.ranges]),
    shared: new Set([...left.shared, ...right.shared, ...joined]),
  };
}

/** The one source of a query that is just a table. */
function tableIn({ from, where, group }: Query): Source | undefined {
  return from.length === 1 && !group && conjuncts(where).length === 0 ? from[0] : undefined;
}

/** Each hit of one query with each of the other that it meets the condition with. `left` needs a table on the right. */
function joinQueries(left: Query, right: Query, on: Expr, join: Source['join']): Query {
  const table = left.from.length > 0 ? tableIn(right) : undefined;
  const from = [...left.from, ...(table ? [{ ...table, join, on }] : right.from)];
  const where = table ? left.where : and([left.where, right.where, on]);
  if (![left, right].some(({ distinct, group }) => distinct || group))
    return { from, where, distinct: false };
  const identities = [left, right].map(identityOf);
  const group = {
    aliases: identities.flatMap(({ aliases }) => aliases),
    values: identities.flatMap(({ values }) => values),
  };
  return { from, where, distinct: false, group };
}

/** The same names for the side of an outer join that has no rows. */
function absent(side: Joined, { statement }: Surroundings): Joined {
  for (const { alias } of side.query.from) statement.absent.add(alias);
  const blank = (term: Term): Term =>
    term.kind === 'column' && statement.absent.has(term.alias)
      ? term
      : { kind: 'constant', value: null, type: typeOf(valueOf(term)) };
  const ranges = Array.from(
    side.ranges,
    ([alias, range]) => [alias, { ...range, read: (name: string) => blank(range.read(name)) }] as const,
  );
  return { ...side, query: NO_TABLES.query, ranges: new Map(ranges) };
}

class Join {
  private readonly using: readonly string[];

  constructor(
    private readonly written: JoinExpr,
    private readonly surroundings: Surroundings,
  ) {
    this.using = namesOf(written.usingClause);
  }

  /** An outer join that is not `LEFT JOIN table` is the inner join, and the rows for which it has no partner. */
  read(): Joined[] {
    const { jointype, larg, rarg, isNatural, alias } = this.written;
    if (isNatural) throw unsupported('NATURAL JOIN', 'Write its condition with ON.');
    if (alias) throw unsupported('An alias for a join');
    if (jointype === 'JOIN_FULL' && this.using.length > 0)
      throw unsupported('FULL JOIN with USING', 'Write ON.');
    const [first, second] = jointype === 'JOIN_RIGHT' ? [rarg, larg] : [larg, rarg];
    const copiesOf =
      (node: Node | undefined): Copies<Joined> =>
      () =>
        readItem(node, this.surroundings);
    const lefts = copiesOf(first)();
    const rightsOf = (left: Joined): Joined[] => readItem(second, this.surroundings, left);
    const pairs = lefts.flatMap((left) => rightsOf(left).map((right) => [left, right] as const));
    const joinsTable = pairs.every(([left, right]) => left.query.from.length > 0 && isTable(right));
    const isSpelledOut =
      jointype === 'JOIN_FULL' || (jointype !== 'JOIN_INNER' && (pairs.length > lefts.length || !joinsTable));
    const kind = jointype === 'JOIN_INNER' || isSpelledOut ? 'inner' : 'left';
    const matched = pairs.map(([left, right]) => this.pair(left, right, kind));
    if (!isSpelledOut) return matched;
    const lonely = (
      rows: readonly Joined[],
      partners: (row: Joined) => Joined[],
      isLeft: boolean,
    ): Joined[] =>
      rows.map((own) => {
        const ordered = (other: Joined): [Joined, Joined] => (isLeft ? [own, other] : [other, own]);
        const found = partners(own).map((other) => narrowed(other.query, this.condition(...ordered(other))));
        const [blank = NO_TABLES] = partners(own).map((other) => absent(other, this.surroundings));
        return {
          ...namesOfBoth(...ordered(blank), this.using),
          query: narrowed(own.query, not(anyHit(found))),
        };
      });
    const rest = jointype === 'JOIN_FULL' ? lonely(copiesOf(second)(), copiesOf(first), false) : [];
    return [...matched, ...lonely(lefts, rightsOf, true), ...rest];
  }

  private pair(left: Joined, right: Joined, join: Source['join']): Joined {
    const query = joinQueries(left.query, right.query, this.condition(left, right), join);
    return { ...namesOfBoth(left, right, this.using), query };
  }

  private condition(left: Joined, right: Joined): Expr {
    const { surroundings } = this;
    const { quals } = this.written;
    const scope = scopeWith(columnsOf(namesOfBoth(left, right), surroundings), surroundings);
    if (quals) return readConditionNode(quals, surroundings.parsed, scope);
    const equalities = this.using.map((name) => {
      const [a, b] = [left, right].map((side) => operandOf(columnsOf(side, surroundings)([name])));
      return comparison(a as Operand, '=', b as Operand, grammarOf(scope.dialect));
    });
    return and(equalities);
  }
}

/** A derived table's constants and sums would not turn NULL with its row. */
function isTable({ query, ranges }: Joined): boolean {
  return !!tableIn(query) && [...ranges.values()].every((range) => range.isTable);
}

/** `before` is what LATERAL may name. SQLite lets an ON name it too, since a comma there is just another join. */
function readItem(node: Node | undefined, surroundings: Surroundings, before = NO_TABLES): Joined[] {
  if (node && 'RangeVar' in node) return readTable(node.RangeVar, surroundings);
  const beside =
    before === NO_TABLES ? surroundings : { ...surroundings, outer: columnsOf(before, surroundings) };
  if (node && 'JoinExpr' in node) return new Join(node.JoinExpr, beside).read();
  const { subquery, alias, lateral } = node && 'RangeSubselect' in node ? node.RangeSubselect : {};
  if (!subquery || !('SelectStmt' in subquery))
    throw unsupported('A function in FROM', 'Test the column that it reads, as with @> or = ANY.');
  return ofBlocks(
    surroundings.readSelect(subquery.SelectStmt, lateral ? beside : surroundings),
    alias?.aliasname ?? '',
    alias,
  );
}

export function readFrom(items: readonly Node[], surroundings: Surroundings): Joined[] {
  return items.reduce(
    (lefts, item) =>
      lefts.flatMap((left) =>
        readItem(item, surroundings, left).map((right) => ({
          ...namesOfBoth(left, right),
          query: left === NO_TABLES ? right.query : joinQueries(left.query, right.query, TRUE, 'inner'),
        })),
      ),
    [NO_TABLES],
  );
}
