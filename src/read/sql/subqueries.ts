import type { Node, SelectStmt, SubLink } from 'libpg-query';
import {
  and,
  BOOLEAN,
  compare,
  countOf,
  exists,
  integer,
  isNull,
  narrowed,
  not,
  or,
} from '../../model/expression';
import { conjuncts, type Expr, type Selected } from '../../model/expression';
import type { Query } from '../../model/query';
import { mistake } from '../typing';
import { unsupported } from '../typing/errors';
import { alike } from '../typing/functions';
import { test } from './operators';
import type { Block } from './select/block';
import { lastName, operandOf, type Reader, type Term } from './term';
import { withoutIdleJoins } from '../../model/joins';

const UNKNOWN: Expr = { kind: 'constant', value: null, type: BOOLEAN };

function constantOf(node: Node | undefined): number | undefined {
  return node && 'A_Const' in node && node.A_Const.ival ? (node.A_Const.ival.ival ?? 0) : undefined;
}

/** Whether any of the queries has a hit. Which hits count as one makes no difference to that. */
export function anyHit(queries: readonly Query[]): Expr {
  return or(
    queries.map((query) => exists(withoutIdleJoins({ ...query, distinct: false, group: undefined }))),
  );
}

function onlyOutput({ outputs }: Block): Term {
  const [first, second] = outputs();
  if (!first || second) throw mistake('A subquery that stands for a value must select one column');
  return first.read();
}

function readScalar(blocks: readonly Block[], select: SelectStmt): Term {
  const [first, second] = blocks;
  const isOneRow =
    first && !second && first.query.from.length === 0 && conjuncts(first.query.where).length === 0;
  if (isOneRow) return onlyOutput(first);
  const operands = alike(blocks.map(onlyOutput).map(operandOf), 'A union');
  const parts = blocks.map(({ query }, at): Selected => ({ query, operand: operands[at] ?? UNKNOWN }));
  const proviso = compare(countOf(blocks.map(({ query }) => query)), '<=', integer(1));
  return { kind: 'aggregate', name: 'value', parts, ...(constantOf(select.limitCount) !== 1 && { proviso }) };
}

/** True if the test is for some row, false if it is false for all, and otherwise NULL. */
function forAny(read: () => readonly Block[], testOn: (block: Block) => Expr): Expr {
  const where = (condition: (tested: Expr) => Expr): Expr =>
    anyHit(read().map((block) => narrowed(block.query, condition(testOn(block)))));
  return or([where((tested) => tested), and([UNKNOWN, where(mayBeNull)])]);
}

function mayBeNull(tested: Expr): Expr {
  const sides = tested.kind === 'compare' ? [tested.left, tested.right] : [tested];
  return or(sides.map(isNull));
}

/** `read` gives the subquery with new aliases each time. */
export function readSubquery(link: SubLink, read: (select: SelectStmt) => Block[], reader: Reader): Term {
  const { subLinkType, subselect, testexpr, operName } = link;
  if (!subselect || !('SelectStmt' in subselect)) throw unsupported('A subquery that is no SELECT');
  const select = subselect.SelectStmt;
  if (subLinkType === 'EXPR_SUBLINK') return readScalar(read(select), select);
  if (subLinkType === 'EXISTS_SUBLINK') {
    const isIdleLimit = !select.limitOffset && (constantOf(select.limitCount) ?? 0) > 0;
    return anyHit(
      read(isIdleLimit ? { ...select, limitCount: undefined } : select).map(({ query }) => query),
    );
  }
  if (subLinkType !== 'ANY_SUBLINK' && subLinkType !== 'ALL_SUBLINK')
    throw unsupported('ARRAY of a subquery');
  const left = reader.term(testexpr);
  const testOn = (block: Block): Expr => {
    const items = (): Term[] => block.outputs().map((output) => output.read());
    const right: Term = left.kind !== 'tuple' ? onlyOutput(block) : { kind: 'tuple', items: items() };
    return test(left, lastName(operName) || '=', right, reader);
  };
  if (subLinkType === 'ANY_SUBLINK') return forAny(() => read(select), testOn);
  return not(
    forAny(
      () => read(select),
      (block) => not(testOn(block)),
    ),
  );
}
