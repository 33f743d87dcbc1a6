import { entry } from '../../model/memo';

/** A MiniZinc expression. Equal expressions are the same object. */
export interface Term {
  readonly id: number;
  readonly isBool: boolean;
  readonly min: number;
  readonly max: number;
  /** Its text, with other terms in it. */
  readonly pieces: readonly (string | Term)[];
  readonly op: 'variable' | 'and' | 'or' | 'not' | 'sum' | 'other';
  readonly operands: readonly Term[];
}

export type Bool = boolean | Term;
export type Int = number | Term;

/** A comment, a variable's declaration, or a constraint. */
export type Line =
  string | { readonly declare: Term; readonly domain: string } | { readonly require: Term | false };

export function minOf(value: Int): number {
  return typeof value === 'number' ? value : value.min;
}

export function maxOf(value: Int): number {
  return typeof value === 'number' ? value : value.max;
}

export function piece(value: Int): string | Term {
  return typeof value === 'number' ? String(value) : value;
}

export function keyOf(value: Int | Bool): string {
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

/** Builds one model's variables and constraints, folding whatever is already known. */
export class Terms {
  readonly lines: Line[] = [];
  private readonly known = new Map<string, Term>();
  private readonly names = new Map<string, number>();

  comment(text: string): void {
    this.lines.push(text);
  }

  require(condition: Bool): void {
    if (condition === true) return;
    if (condition !== false && condition.op === 'and')
      for (const each of condition.operands) this.require(each);
    else this.lines.push({ require: condition });
  }

  flag(name: string): Term {
    return this.declare(name, 'bool', 0, 1);
  }

  range(name: string, min: number, max: number): Int {
    return min === max ? min : this.declare(name, `${min}..${max}`, min, max);
  }

  /** A variable that takes one of these ascending values. */
  among(name: string, values: readonly [number, ...number[]]): Int {
    const [min, max] = [values[0], values.at(-1) ?? values[0]];
    if (max - min + 1 === values.length) return this.range(name, min, max);
    const domain = runsOf(values).map(([from, to]) => `${from}..${to}`);
    return this.declare(name, domain.join(' union '), min, max);
  }

  not(condition: Bool): Bool {
    if (typeof condition === 'boolean') return !condition;
    if (condition.op === 'not' && condition.operands[0]) return condition.operands[0];
    return this.make(['not ', condition], true, 0, 1, 'not', [condition]);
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
    if (maxOf(left) <= minOf(right) || left === right) return true;
    if (minOf(left) > maxOf(right)) return false;
    return this.make(
      typeof left === 'number' ? [piece(right), ` >= ${left}`] : [left, ' <= ', piece(right)],
      true,
    );
  }

  equal(left: Int, right: Int): Bool {
    if (left === right) return true;
    if (maxOf(left) < minOf(right) || minOf(left) > maxOf(right)) return false;
    const swap = typeof left === 'number' || (typeof right !== 'number' && right.id < left.id);
    return this.make(swap ? [piece(right), ' = ', piece(left)] : [left, ' = ', piece(right)], true);
  }

  /** Whether `value` is one of these ascending numbers. */
  within(value: Int, allowed: readonly number[]): Bool {
    const [min, max] = [minOf(value), maxOf(value)];
    const runs = runsOf(allowed.filter((each) => each >= min && each <= max));
    const [first, second] = runs;
    if (runs.length === 2 && first?.[0] === min && second?.[1] === max && first[1] + 2 === second[0]) {
      return this.not(this.equal(value, first[1] + 1));
    }
    const inRun = ([from, to]: [number, number]): Bool =>
      from === to ? this.equal(value, from) : this.and([this.atMost(from, value), this.atMost(value, to)]);
    return this.or(runs.map(inRun));
  }

  /** 1 if the condition holds, and 0 if not. */
  count(condition: Bool): Int {
    return typeof condition === 'boolean'
      ? Number(condition)
      : this.make(['bool2int(', condition, ')'], false);
  }

  sum(values: readonly Int[]): Int {
    const terms = values.filter((value) => typeof value !== 'number');
    const constant = values.reduce<number>(
      (sum, value) => (typeof value === 'number' ? sum + value : sum),
      0,
    );
    if (terms.length === 0) return constant;
    if (terms.length === 1 && terms[0] && constant === 0) return terms[0];
    const pieces = terms.flatMap((term, at) => (at === 0 ? [term] : [', ', term]));
    const total = (bound: 'min' | 'max'): number => terms.reduce((sum, term) => sum + term[bound], constant);
    const end = constant === 0 ? '])' : `, ${constant}])`;
    return this.make(['sum([', ...pieces, end], false, total('min'), total('max'), 'sum');
  }

  times(left: Int, right: Int): Int {
    if (left === 0 || right === 0) return 0;
    if (typeof left === 'number' && typeof right === 'number') return left * right;
    if (left === 1 || right === 1) return left === 1 ? right : left;
    const corners = [minOf(left), maxOf(left)].flatMap((a) => [a * minOf(right), a * maxOf(right)]);
    return this.make([piece(left), ' * ', piece(right)], false, Math.min(...corners), Math.max(...corners));
  }

  /** The entry at `index`, from 0, of an ascending list. */
  lookUp(values: readonly number[], index: Int): Int {
    if (typeof index === 'number') return values[index] ?? 0;
    return this.make([`[${values.join(', ')}][`, index, ' + 1]'], false, values[0], values.at(-1));
  }

  private connect(op: 'and' | 'or', conditions: readonly Bool[]): Bool {
    const decisive = op === 'or';
    const distinct = new Set<Term>();
    for (const condition of conditions) {
      if (condition === decisive) return decisive;
      if (typeof condition === 'boolean') continue;
      if (condition.op === op) for (const inner of condition.operands) distinct.add(inner);
      else distinct.add(condition);
    }
    const operands = [...distinct].sort((a, b) => a.id - b.id);
    if (operands.length <= 1) return operands[0] ?? !decisive;
    if (operands.some((each) => each.op === 'not' && distinct.has(each.operands[0] ?? each))) return decisive;
    const pieces = operands.flatMap((each, at) => (at === 0 ? [each] : [', ', each]));
    return this.make([op === 'and' ? 'forall([' : 'exists([', ...pieces, '])'], true, 0, 1, op, operands);
  }

  private make(
    pieces: Term['pieces'],
    isBool: boolean,
    min = 0,
    max = 1,
    op: Term['op'] = 'other',
    operands: readonly Term[] = [],
  ): Term {
    let key = '';
    for (const each of pieces) key += typeof each === 'string' ? each : `#${each.id}`;
    return entry(this.known, key, () => ({ id: this.known.size, isBool, min, max, pieces, op, operands }));
  }

  /** Users' names reach the model only as letters, digits and underscores, behind a prefix of ours. */
  private declare(name: string, domain: string, min: number, max: number): Term {
    const stem = name.replace(/[^A-Za-z0-9]+/g, '_').slice(0, 60);
    const uses = (this.names.get(stem) ?? 0) + 1;
    this.names.set(stem, uses);
    const variable = this.make(
      [uses === 1 ? stem : `${stem}__${uses}`],
      domain === 'bool',
      min,
      max,
      'variable',
    );
    this.lines.push({ declare: variable, domain });
    return variable;
  }
}
