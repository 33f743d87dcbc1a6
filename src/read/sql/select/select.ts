import type { Node, SelectStmt } from 'libpg-query';
import { grammarOf } from '../../../dialects/portable';
import { compare, integer, narrowed, not, type Expr } from '../../../model/expression';
import { asInteger } from '../../typing/functions';
import { mistake, unsupported } from '../../typing/errors';
import { readTerm } from '../expression';
import { anyHit } from '../subqueries';
import { namesOf, operandOf, valueOf } from '../term';
import { rankOf, type Ordered } from './aggregates';
import { distinctBy, type Block, type Copies } from './block';
import { outputNamed, SelectCore, sortKeysOf } from './core';
import { scopeWith, type Surroundings } from './statement';
import { allSame } from '../../../model/order';

/** Which of a SELECT's rows it returns. */
export interface Slice {
  readonly limit?: Expr;
  readonly offset?: Expr;
}

export function sliceOf(
  { limitCount, limitOffset, limitOption }: SelectStmt,
  surroundings: Surroundings,
): Slice {
  if (limitOption === 'LIMIT_OPTION_WITH_TIES') throw unsupported('FETCH WITH TIES', 'Test RANK() instead.');
  const scope = scopeWith((path) => {
    throw mistake(`LIMIT and OFFSET cannot read the column "${path.join('.')}"`);
  }, surroundings);
  const read = (node: Node | undefined): Expr | undefined => {
    const term = node && operandOf(readTerm(node, surroundings.parsed, scope));
    const value = term && asInteger(scope.beside?.(term, integer(0)) ?? term, 'LIMIT');
    // LIMIT ALL is NULL, and SQLite writes it as -1.
    return value?.kind === 'constant' && (value.value === null || BigInt(value.value) < 0n)
      ? undefined
      : value;
  };
  return { limit: read(limitCount), offset: read(limitOffset) };
}

/** The surroundings with what the SELECT's WITH names. */
function withNamed({ withClause }: SelectStmt, outside: Surroundings): Surroundings {
  return (withClause?.ctes ?? []).reduce((before: Surroundings, node) => {
    const { ctename = '', ctequery, aliascolnames } = 'CommonTableExpr' in node ? node.CommonTableExpr : {};
    if (!ctequery || !('SelectStmt' in ctequery)) throw unsupported('A WITH that changes rows');
    const itself = (): never => {
      throw unsupported(
        'A recursive WITH',
        'Join the table to itself, once for each level that the test needs.',
      );
    };
    const inside = withClause?.recursive
      ? { ...before, named: new Map(before.named).set(ctename, itself) }
      : before;
    const names = namesOf(aliascolnames);
    const copies: Copies<Block> = () =>
      readBlocks(ctequery.SelectStmt, inside).map((block) => ({
        ...block,
        outputs: () => block.outputs().map((output, at) => ({ ...output, name: names[at] ?? output.name })),
      }));
    return { ...before, named: new Map(before.named).set(ctename, copies) };
  }, outside);
}

const valuesOf = ({ outputs }: Block): Expr[] => outputs().map(({ read }) => valueOf(read()));

/** UNION, INTERSECT or EXCEPT. */
function readSetOperation(select: SelectStmt, surroundings: Surroundings): Block[] {
  const { op, all, larg = {}, rarg = {}, sortClause = [] } = select;
  const { schema, dialect } = surroundings.statement.scope;
  const [lefts, rights] = [() => readBlocks(larg, surroundings), () => readBlocks(rarg, surroundings)];
  const checked = (blocks: Block[]): Block[] => {
    if (new Set(blocks.map(({ outputs }) => outputs().length)).size < 2) return blocks;
    throw mistake('The two sides of a UNION, INTERSECT or EXCEPT select different numbers of columns');
  };
  const both = (): Block[] => checked([...lefts(), ...rights()]);
  const filtered = (): Block[] =>
    lefts().map((left) => {
      const matches = checked([left, ...rights()])
        .slice(1)
        .map((right) => narrowed(right.query, ...allSame(valuesOf(right), valuesOf(left))));
      return {
        ...left,
        query: narrowed(left.query, op === 'SETOP_EXCEPT' ? not(anyHit(matches)) : anyHit(matches)),
      };
    });
  if (all && op !== 'SETOP_UNION')
    throw unsupported('INTERSECT ALL or EXCEPT ALL', 'Leave out ALL, or use EXISTS.');
  const blocks = all ? both() : distinctBy(op === 'SETOP_UNION' ? both : filtered, valuesOf, schema);
  return blocks.map((block) => {
    const outputs: Block['outputs'] = () => {
      const names = blocks[0]?.outputs() ?? [];
      return block.outputs().map((output, at) => ({ ...output, name: names[at]?.name ?? output.name }));
    };
    const read = (node: Node | undefined): Expr => {
      const output = outputNamed(node, outputs);
      if (!output) throw mistake('The ORDER BY of a UNION can only name its columns');
      return valueOf(output.read());
    };
    return { ...block, outputs, sortKeys: () => sortKeysOf(sortClause, read, grammarOf(dialect)) };
  });
}

/** The blocks of a SELECT before its LIMIT and OFFSET. */
export function readUnsliced(select: SelectStmt, outside: Surroundings): Block[] {
  if (select.valuesLists)
    throw unsupported('VALUES', 'Write a SELECT for each row, with UNION ALL between them.');
  if (select.intoClause) throw unsupported('INTO');
  const surroundings = withNamed(select, outside);
  return select.larg ? readSetOperation(select, surroundings) : new SelectCore(select, surroundings).blocks();
}

/** A row is within a LIMIT if few enough rows come before it. */
export function readBlocks(select: SelectStmt, surroundings: Surroundings): Block[] {
  const copies: Copies<Block> = () => readUnsliced(select, surroundings);
  const { limit, offset } = sliceOf(select, surroundings);
  if (!limit && !offset) return copies();
  const ordered = ({ query, sortKeys }: Block): Ordered => ({ query, partition: [], keys: sortKeys() });
  const end: Expr | undefined =
    limit && offset ? { kind: 'arithmetic', op: '+', left: offset, right: limit } : limit;
  return copies().map((block) => {
    const rank = rankOf(ordered(block), () => copies().map(ordered), surroundings.statement.scope.schema);
    const bounds = [offset && compare(rank, '>=', offset), end && compare(rank, '<', end)];
    return { ...block, query: narrowed(block.query, ...bounds.filter((bound) => bound !== undefined)) };
  });
}
