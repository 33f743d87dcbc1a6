import { expressionKey } from '../analyze/key';
import { DAY, SECOND, type ValueType } from '../model/domain';
import {
  and,
  children,
  commonType,
  compare,
  integer,
  isCall,
  isSubquery,
  nodes,
  or,
  rewrite,
} from '../model/expression';
import { scaleOf, typeOf, type Expr } from '../model/expression';
import { ceilTo, floorTo } from '../model/plain';
import { opposite } from './logic';

/** Where an order comparison only just holds. */
export interface Edge {
  /** It implies the comparison. */
  readonly condition: Expr;
  /** The two sides are equal there, which is the only place where `<` and `<=` differ. */
  readonly touches: boolean;
}

/** An order comparison, turned so that the clock or a constant is the bound. */
interface Order {
  readonly value: Expr;
  readonly bound: Expr;
  /** 1 if the value must be above the bound, and -1 if below. */
  readonly side: bigint;
  readonly strict: boolean;
}

/** More than the clock may drift between loading a state and the end of a test. */
const CLOCK_MARGIN = 60n * SECOND;

function clocksIn(expr: Expr): Extract<Expr, { kind: 'now' }>[] {
  if (expr.kind === 'now') return [expr];
  return isSubquery(expr) ? [] : children(expr).flatMap(clocksIn);
}

/** The parts of a sum or a product that the solver can move. */
function variablesIn(expr: Expr): Expr[] {
  if (expr.kind === 'arithmetic') return children(expr).flatMap(variablesIn);
  return expr.kind === 'constant' || expr.kind === 'now' ? [] : [expr];
}

function isFloat(node: Expr): boolean {
  return node.kind !== 'constant' && 'type' in node && 'approximate' in node.type && !!node.type.approximate;
}

function orderOf(test: Expr): Order | undefined {
  if (test.kind !== 'compare' || test.op === '=' || test.op === '!=') return undefined;
  const { left, op, right } = test;
  const { kind } = commonType([typeOf(left), typeOf(right)]);
  if (kind !== 'number' && kind !== 'date' && kind !== 'timestamp') return undefined;
  const turned = variablesIn(left).length === 0 || clocksIn(left).length > 0;
  const [value, bound] = turned ? [right, left] : [left, right];
  if (variablesIn(value).length + variablesIn(bound).length === 0) return undefined;
  // A database rounds a float as it stores it, so one that equals its bound may fall on either side.
  const strict = op.length === 1 || nodes(test).some(isFloat);
  return { value, bound, side: op.startsWith('>') === turned ? -1n : 1n, strict };
}

/** The distance between neighbouring values. Not every database keeps fractions of a second. */
function unitOf({ kind }: ValueType): bigint {
  return kind === 'date' ? DAY : kind === 'timestamp' ? SECOND : 1n;
}

function plus(expr: Expr, amount: bigint, scale = 0): Expr {
  if (amount === 0n) return expr;
  if (expr.kind === 'now') return { ...expr, offset: expr.offset + amount };
  const size = amount < 0n ? -amount : amount;
  const right: Expr = { ...integer(size), type: { kind: 'number', scale } };
  return { kind: 'arithmetic', op: amount < 0n ? '-' : '+', left: expr, right };
}

/** A window beside the bound, in which the value stays on its side while the clock moves. */
function byTheClock({ value, bound, side, strict }: Order): Edge {
  const clocks = clocksIn(bound);
  const slack = clocks.reduce((sum, clock) => sum + clock.slack, 0n);
  const kinds = new Set([value, bound, ...clocks].map((each) => typeOf(each).kind));
  // The distance between a date and a timestamp changes with the time of day.
  const margin = kinds.size > 1 ? DAY : kinds.has('timestamp') ? CLOCK_MARGIN : 0n;
  const near = margin > 0n || !strict ? margin : DAY;
  const [from, to] = [plus(bound, side * near), plus(bound, side * (near + margin + slack))];
  const [low, high] = side > 0n ? [from, to] : [to, from];
  return { condition: and([compare(value, '>=', low), compare(value, '<=', high)]), touches: near === 0n };
}

function byAConstant({ value, bound, side, strict }: Order, constant: bigint): Edge {
  const type = typeOf(value);
  const scale = Math.max(scaleOf(type), scaleOf(typeOf(bound)));
  const factor = 10n ** BigInt(scale - scaleOf(type));
  // A number in a document may well be a whole one.
  const step = isCall(value, 'json_value') ? 10n ** BigInt(scaleOf(type)) : unitOf(type);
  const [limit, unit] = [constant * 10n ** BigInt(scale - scaleOf(typeOf(bound))), step * factor];
  const nearest = (side > 0n ? ceilTo : floorTo)(strict ? limit + side : limit, unit);
  return {
    condition: compare(value, '=', { kind: 'constant', value: nearest / factor, type }),
    touches: nearest === limit,
  };
}

function asOrder({ value, bound, side, strict }: Order): Expr {
  return compare(value, side > 0n ? (strict ? '>' : '>=') : strict ? '<' : '<=', bound);
}

/** For sums, whose two sides can come as near as one unit, or be equal. */
function byDistance(order: Order, type: ValueType): Edge {
  const { value, bound, side, strict } = order;
  const scale = scaleOf(type);
  if (!strict || scale === 0)
    return {
      condition: compare(value, '=', plus(bound, strict ? side * unitOf(type) : 0n)),
      touches: !strict,
    };
  // Within a unit and a half, since SQLite adds decimals in floating point.
  const near = compare(value, side > 0n ? '<' : '>', plus(bound, side * 15n, scale + 1));
  return { condition: and([asOrder(order), near]), touches: false };
}

/** For products and quotients, which skip values: the comparison fails if the variable moves by one unit. */
function byMoving(order: Order, variable: Expr): Edge {
  const [test, type] = [asOrder(order), typeOf(variable)];
  const isMoved = (node: Expr): boolean => expressionKey(node) === expressionKey(variable);
  const failures = [-1n, 1n].map((way) =>
    opposite(rewrite(test, (node) => (isMoved(node) ? plus(node, way * unitOf(type), scaleOf(type)) : node))),
  );
  return { condition: and([test, or(failures)]), touches: !order.strict };
}

/** Undefined unless the test orders numbers or times. */
export function edgeOf(test: Expr): Edge | undefined {
  const order = orderOf(test);
  if (!order) return undefined;
  const { value, bound } = order;
  if (clocksIn(test).length > 0) return byTheClock(order);
  if (bound.kind === 'constant' && value.kind !== 'arithmetic')
    return typeof bound.value === 'bigint' ? byAConstant(order, bound.value) : undefined;

  const type = commonType([typeOf(value), typeOf(bound)]);
  const variables = [value, bound].flatMap(variablesIn);
  const finest = variables.reduce((a, b) => (scaleOf(typeOf(b)) > scaleOf(typeOf(a)) ? b : a));
  const isSum = nodes(test).every((node) => node.kind !== 'arithmetic' || '+-'.includes(node.op));
  if (type.kind === 'number' && (!isSum || scaleOf(typeOf(finest)) < type.scale))
    return byMoving(order, finest);
  return byDistance(order, type);
}
