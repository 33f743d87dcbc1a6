import { constant, type DraftTerm } from '../path';
import { decideComparison, decideTruth } from './decisions';
import { termOf, traced, type Origin, type Traced } from './traced';

// The operands may be of any type. They are called numbers only so that the compiler lets each operator through.
const OPERATORS: Readonly<Record<string, (left: number, right: number) => unknown>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  // oxlint-disable-next-line eqeqeq
  '==': (left, right) => left == right,
  // oxlint-disable-next-line eqeqeq
  '!=': (left, right) => left != right,
  '===': (left, right) => left === right,
  '!==': (left, right) => left !== right,
};

/** Whether a value follows from the case. The length of a list is a constant on its path. */
export function varies({ origin }: Traced): boolean {
  return origin !== undefined && origin.term.kind !== 'constant';
}

export function textOf(value: string, parts: readonly Traced[]): Traced {
  if (!parts.some(varies)) return traced(value);
  const terms = parts.map(termOf).flatMap((part) => (part.kind === 'text' ? part.parts : [part]));
  return traced(value, { term: { kind: 'text', parts: terms } });
}

function computed(op: string, left: Traced, right: Traced): Origin {
  const [first, second] = [termOf(left), termOf(right)];
  const [isTime, isOtherTime] = [left.origin?.time !== undefined, right.origin?.time !== undefined];
  if (op === '+' && left.value === 0 && !left.origin && right.origin) return right.origin;
  if (op === '+' && isOtherTime && !isTime) return computed(op, right, left);
  if (isTime && !isOtherTime && (op === '+' || op === '-')) {
    if (left.origin?.term.kind === 'now' && !varies(right)) return left.origin;
    const negated: DraftTerm = varies(right)
      ? { kind: 'arithmetic', op: '*', left: second, right: constant(-1) }
      : constant(-Number(right.value));
    return { term: { kind: 'later', time: first, by: op === '+' ? second : negated }, time: 0 };
  }
  const scale =
    op === '+' || op === '-' ? Math.max(left.origin?.scale ?? 0, right.origin?.scale ?? 0) : undefined;
  // A difference of times stays marked as a time, so that a comparison can turn it back into two.
  return { term: { kind: 'arithmetic', op, left: first, right: second }, scale, ...(isTime && { time: 0 }) };
}

export function binary(site: number, op: string, left: Traced, right: Traced): Traced {
  const value = OPERATORS[op]?.(left.value as number, right.value as number);
  if (typeof value === 'boolean') {
    decideComparison(site, op, left, right, value);
    return traced(value);
  }
  if (typeof value === 'string') return textOf(value, [left, right]);
  return traced(value, varies(left) || varies(right) ? computed(op, left, right) : undefined);
}

export function unary(site: number, op: string, operand: Traced): Traced {
  const { value, origin } = operand;
  if (op === '!') {
    decideTruth(site, operand);
    return traced(!value);
  }
  const result = op === '-' ? -(value as number) : +(value as number);
  if (!varies(operand)) return traced(result);
  if (op === '-') return traced(result, computed('*', operand, traced(-1)));
  return traced(
    result,
    converted(operand, { kind: 'call', name: 'Number', args: [termOf(operand)] }) ?? origin,
  );
}

export function increment(op: '++' | '--', operand: Traced): Traced {
  let value = operand.value as number;
  const result = op === '++' ? ++value : --value;
  return traced(result, varies(operand) ? computed(op.slice(1), operand, traced(1)) : undefined);
}

/** The origin of a value that stands for the same as `operand`, in another type. */
export function converted({ origin }: Traced, term: DraftTerm): Origin | undefined {
  return origin && (origin.term.kind === 'now' ? origin : { term, time: origin.time, scale: origin.scale });
}
