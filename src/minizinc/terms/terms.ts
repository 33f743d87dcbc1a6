import { entry } from '../../model/memo';
import type { Budget } from '../budget';

/** The sum of each term times its coefficient, plus a constant. */
export interface Linear {
  readonly addends: readonly (readonly [IntTerm, number])[];
  readonly constant: number;
}

type BoolNode =
  | { readonly op: 'not'; readonly operand: BoolTerm }
  | { readonly op: 'and' | 'or'; readonly operands: readonly BoolTerm[] }
  /** Compares the sum with zero. */
  | ({ readonly op: 'le' | 'eq' } & Linear);

type IntNode = { readonly min: number; readonly max: number } & (
  | { readonly op: 'variable'; readonly name: string; readonly values?: readonly number[] }
  | { readonly op: 'count'; readonly operand: BoolTerm }
  | ({ readonly op: 'sum' } & Linear)
  | { readonly op: 'times'; readonly operands: readonly IntTerm[] }
  | { readonly op: 'element'; readonly values: readonly number[]; readonly position: Int }
);

/** An expression over the solver's variables. Equal terms are the same object. */
export type BoolTerm = BoolNode & { readonly id: number };
export type IntTerm = IntNode & { readonly id: number };

export type Bool = boolean | BoolTerm;
export type Int = number | IntTerm;

/** A comment, a variable's declaration, or a constraint. */
export type Statement = string | { readonly declare: IntTerm } | { readonly require: BoolTerm | false };

/** Chuffed adds up a linear constraint in 32 bits. */
const LINEAR_LIMIT = 2 ** 30;

export function minOf(value: Int): number {
  return typeof value === 'number' ? value : value.min;
}

export function maxOf(value: Int): number {
  return typeof value === 'number' ? value : value.max;
}

export function idOf(value: Int | Bool): string {
  return typeof value === 'object' ? `#${value.id}` : String(value);
}

/** Ascending numbers as runs of consecutive ones. */
function runsOf(values: readonly number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const value of values) {
    const last = runs.at(-1);
    if (last?.[1] === value - 1) last[1] = value;
    else runs.push([value, value]);
  }
  return runs;
}

function boundsOf({ addends, constant }: Linear): { min: number; max: number } {
  let [min, max] = [constant, constant];
  for (const [term, factor] of addends) {
    min += factor * (factor > 0 ? term.min : term.max);
    max += factor * (factor > 0 ? term.max : term.min);
  }
  return { min, max };
}

/** Inner sums are merged into the result, so that `x + 1 - x` is 1, unless its numbers would then overflow. */
function linear(parts: readonly (readonly [Int, number])[], merges = true): Linear {
  const factors = new Map<IntTerm, number>();
  let constant = 0;
  const add = (value: Int, factor: number): void => {
    if (typeof value === 'number') constant += factor * value;
    else if (value.op === 'sum' && merges) {
      constant += factor * value.constant;
      for (const [term, inner] of value.addends) add(term, factor * inner);
    } else factors.set(value, (factors.get(value) ?? 0) + factor);
  };
  for (const [value, factor] of parts) add(value, factor);
  const addends = [...factors].filter(([, factor]) => factor !== 0).sort(([a], [b]) => a.id - b.id);
  const size = addends.reduce(
    (sum, [{ min, max }, factor]) => sum + Math.abs(factor) * Math.max(-min, max),
    Math.abs(constant),
  );
  return merges && size > LINEAR_LIMIT ? linear(parts, false) : { addends, constant };
}

function linearId({ addends, constant }: Linear): string {
  return `${addends.map(([term, factor]) => `${factor}#${term.id}`).join()}:${constant}`;
}

/** Builds one model's variables and constraints, and simplifies whatever the bounds already decide. */
export class Terms {
  readonly statements: Statement[] = [];
  private readonly known = new Map<string, { readonly id: number }>();
  private readonly flags = new Map<Bool, Int>();

  constructor(readonly budget: Budget) {}

  comment(text: string): void {
    this.statements.push(text);
  }

  require(condition: Bool): void {
    if (condition === true) return;
    if (condition !== false && condition.op === 'and')
      for (const each of condition.operands) this.require(each);
    else this.statements.push({ require: condition });
  }

  /** A boolean variable. `count` gives the integer variable behind it, to search on or to read. */
  flag(name: string): Bool {
    const variable = this.range(name, 0, 1);
    const flag = this.atMost(1, variable);
    this.flags.set(flag, variable);
    return flag;
  }

  range(name: string, min: number, max: number): Int {
    return min === max ? min : this.declare(name, min, max);
  }

  /** A variable that takes one of these ascending values. */
  among(name: string, values: readonly [number, ...number[]]): Int {
    const [min, max] = [values[0], values.at(-1) ?? values[0]];
    return max - min < values.length ? this.range(name, min, max) : this.declare(name, min, max, values);
  }

  not(condition: Bool): Bool {
    if (typeof condition === 'boolean') return !condition;
    if (condition.op === 'not') return condition.operand;
    return this.make(`not${condition.id}`, { op: 'not', operand: condition });
  }

  and(conditions: readonly Bool[]): Bool {
    return this.connect('and', conditions);
  }

  or(conditions: readonly Bool[]): Bool {
    return this.connect('or', conditions);
  }

  implies(premise: Bool, conclusion: Bool): Bool {
    return this.or([this.not(premise), conclusion]);
  }

  atMost(left: Int, right: Int): Bool {
    if (maxOf(left) <= minOf(right) || minOf(left) > maxOf(right)) return maxOf(left) <= minOf(right);
    const difference = this.difference(left, right);
    const { min, max } = boundsOf(difference);
    if (max <= 0 || min > 0) return max <= 0;
    // A comparison and its opposite share one term: the one whose first coefficient is positive.
    if (Number(difference.addends[0]?.[1]) > 0)
      return this.make(`le${linearId(difference)}`, { op: 'le', ...difference });
    const opposite = this.difference(right, left, 1);
    return this.not(this.make(`le${linearId(opposite)}`, { op: 'le', ...opposite }));
  }

  equal(left: Int, right: Int): Bool {
    if (maxOf(left) < minOf(right) || minOf(left) > maxOf(right)) return false;
    const difference = this.difference(left, right);
    const [first] = difference.addends;
    if (!first) return difference.constant === 0;
    const normal = first[1] > 0 ? difference : this.difference(right, left);
    return this.make(`eq${linearId(normal)}`, { op: 'eq', ...normal });
  }

  /** Whether `value` is one of these ascending numbers. */
  within(value: Int, allowed: readonly number[]): Bool {
    const [min, max] = [minOf(value), maxOf(value)];
    const runs = runsOf(allowed.filter((each) => each >= min && each <= max));
    const [first, second] = runs;
    if (runs.length === 2 && first?.[0] === min && second?.[1] === max && first[1] + 2 === second[0])
      return this.not(this.equal(value, first[1] + 1));
    const inRun = ([from, to]: [number, number]): Bool =>
      from === to ? this.equal(value, from) : this.and([this.atMost(from, value), this.atMost(value, to)]);
    return this.or(runs.map(inRun));
  }

  /** 1 if the condition holds, and 0 if not. */
  count(condition: Bool): Int {
    if (typeof condition === 'boolean') return Number(condition);
    return (
      this.flags.get(condition) ??
      this.make(`count${condition.id}`, { op: 'count', operand: condition, min: 0, max: 1 })
    );
  }

  sum(values: readonly Int[]): Int {
    return this.total(linear(values.map((value) => [value, 1])));
  }

  times(left: Int, right: Int): Int {
    if (typeof left === 'number') return this.total(linear([[right, left]]));
    if (typeof right === 'number') return this.times(right, left);
    const corners = [left.min, left.max].flatMap((a) => [a * right.min, a * right.max]);
    const [min, max] = [Math.min(...corners), Math.max(...corners)];
    return this.make(`times${left.id},${right.id}`, { op: 'times', operands: [left, right], min, max });
  }

  /** The entry of a list at `index`, counted from 0. */
  element(values: readonly number[], index: Int): Int {
    const [min, max, position] = [Math.min(...values), Math.max(...values), this.sum([index, 1])];
    return this.make(`element${values.join()}${idOf(index)}`, { op: 'element', values, position, min, max });
  }

  private difference(left: Int, right: Int, offset = 0): Linear {
    return linear([
      [left, 1],
      [right, -1],
      [offset, 1],
    ]);
  }

  private total(sum: Linear): Int {
    const [first, second] = sum.addends;
    if (!first) return sum.constant;
    if (!second && first[1] === 1 && sum.constant === 0) return first[0];
    return this.make(`sum${linearId(sum)}`, { op: 'sum', ...sum, ...boundsOf(sum) });
  }

  private connect(op: 'and' | 'or', conditions: readonly Bool[]): Bool {
    this.budget.step();
    const decisive = op === 'or';
    if (conditions.includes(decisive)) return decisive;
    const distinct = new Set<BoolTerm>();
    for (const condition of conditions) {
      if (typeof condition === 'boolean') continue;
      if (condition.op === op) for (const inner of condition.operands) distinct.add(inner);
      else distinct.add(condition);
    }
    const operands = [...distinct].sort((a, b) => a.id - b.id);
    if (operands.length <= 1) return operands[0] ?? !decisive;
    if (operands.some((each) => each.op === 'not' && distinct.has(each.operand))) return decisive;
    return this.make(op + operands.map(({ id }) => id).join(), { op, operands });
  }

  private make<Node extends BoolNode | IntNode>(key: string, node: Node): Node & { readonly id: number } {
    const term = entry(this.known, key, () => {
      this.budget.addTerm();
      return Object.assign(node, { id: this.known.size });
    });
    return term as Node & { readonly id: number };
  }

  /** Users' names reach the model only as letters, digits and underscores, behind a prefix of ours. */
  private declare(label: string, min: number, max: number, values?: readonly number[]): IntTerm {
    const name = `${label.replace(/[^A-Za-z0-9]+/g, '_').slice(0, 60)}_${this.known.size}`;
    const variable = this.make(name, { op: 'variable', name, min, max, values });
    this.statements.push({ declare: variable });
    return variable;
  }
}
